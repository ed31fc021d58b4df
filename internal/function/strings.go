package function

const (
	stringToString = "varchar -> varchar"
	stringTest     = "varchar varchar -> boolean"
	stringsToOne   = "varchar varchar -> varchar"
)

var stringFunctions = []*Function{
	declare("length", 0, "The number of characters", "varchar -> bigint"),
	declare("octet_length", 0, "The number of bytes", "varchar -> bigint", "blob -> bigint"),
	declare("concatenate", 0, "a || b || ...", "varchar... -> varchar", "blob... -> blob"),
	declare("like", 0, "s LIKE pattern, with no escape character", stringTest),
	declare("like_escape", Fails, "s LIKE pattern ESCAPE e", "varchar varchar varchar -> boolean"),
	declare("starts_with", 0, "Whether s begins with the prefix", stringTest),
	declare("ends_with", 0, "Whether s ends with the suffix", stringTest),
	declare("contains", 0, "Whether s holds the text", stringTest),
	declare("strpos", 0, "Where the text first occurs, from 1, or 0", "varchar varchar -> bigint"),
	declare("substring", Fails, "The characters from a position, counted from 1, or that many of them",
		"varchar bigint -> varchar", "varchar bigint bigint -> varchar"),
	declare("left", 0, "The first n characters, or all but the last -n", "varchar bigint -> varchar"),
	declare("right", 0, "The last n characters, or all but the first -n", "varchar bigint -> varchar"),
	declare("lower", 0, "In lower case", stringToString),
	declare("upper", 0, "In upper case", stringToString),
	declare("ltrim", 0, "Without those characters at the start", stringsToOne),
	declare("rtrim", 0, "Without those characters at the end", stringsToOne),
	declare("lpad", Fails, "Padded at the start, or cut, to n characters", "varchar integer varchar -> varchar"),
	declare("rpad", Fails, "Padded at the end, or cut, to n characters", "varchar integer varchar -> varchar"),
	declare("replace", 0, "With each occurrence of one text replaced by another", "varchar varchar varchar -> varchar"),
	declare("repeat", Fails, "Repeated n times", "varchar bigint -> varchar"),
	declare("reverse", 0, "With its characters in reverse order", stringToString),
	declare("split_part", 0, "The nth part between separators; from the end if n is negative", "varchar varchar bigint -> varchar"),
	declare("ascii", 0, "The code point of the first character, or 0", "varchar -> integer"),
	declare("chr", Fails, "The character with that code point", "integer -> varchar"),
	declare("translate", CPUOnly, "With each character of one set replaced by its partner in another", "varchar varchar varchar -> varchar"),
	declare("hex", CPUOnly, "In hexadecimal", "bigint -> varchar", stringToString, "blob -> varchar"),
	declare("md5", CPUOnly, "The MD5 digest in hexadecimal", stringToString),
	declare("sha256", CPUOnly, "The SHA-256 digest in hexadecimal", stringToString),
	declare("levenshtein", CPUOnly, "The edit distance", "varchar varchar -> bigint"),
	declare("string_split", CPUOnly|SeesNull, "The parts between separators; the whole string if the separator is NULL", "varchar varchar -> varchar[]"),
	declare("printf", CPUOnly|Fails, "Formats the arguments, of any type, as C's printf does"),
	declare("format", CPUOnly|Fails, "Puts the arguments, of any type, in place of each {}"),

	// The last argument of each holds the options, such as 'i'.
	declare("regexp_matches", CPUOnly|Fails, "Whether the pattern matches anywhere", "varchar varchar varchar -> boolean"),
	declare("regexp_full_match", CPUOnly|Fails, "Whether the pattern matches all of s", "varchar varchar varchar -> boolean"),
	declare("regexp_replace", CPUOnly|Fails, "With the first match replaced, or all under option 'g'",
		"varchar varchar varchar varchar -> varchar"),
	declare("regexp_extract_all", CPUOnly|Fails, "That group of each match", "varchar varchar integer varchar -> varchar[]"),
	declare("string_split_regex", CPUOnly|Fails, "The parts between matches", "varchar varchar varchar -> varchar[]"),
	declare("regexp_extract", CPUOnly|Fails, "That group of the first match", "varchar varchar integer varchar -> varchar"),
}

package function

const (
	stringToString = "varchar -> varchar"
	stringTest     = "varchar varchar -> boolean"
	stringsToOne   = "varchar varchar -> varchar"

	addressSpace = 1 << 48 // no value is longer
)

// The functions of text and bytes.
var (
	Length      = declare("length", Total, "The number of characters", "varchar -> bigint").within(0, addressSpace)
	OctetLength = declare("octet_length", Total, "The number of bytes", "varchar -> bigint", "blob -> bigint").within(0, addressSpace)
	Concatenate = declare("concatenate", Total, "a || b || ...", "varchar... -> varchar", "blob... -> blob")
	Like        = declare("like", Total|Matches|Searches, "s LIKE pattern, with no escape character", stringTest).infix("LIKE")
	LikeEscape  = declare("like_escape", Fails|Matches, "s LIKE pattern ESCAPE e", "varchar varchar varchar -> boolean")
	ILike       = declare("ilike", Total|Matches|Searches, "lower(s) LIKE lower(pattern), in one pass", stringTest).infix("ILIKE")
	StartsWith  = declare("starts_with", Total|Matches, "Whether s begins with the prefix", stringTest)
	EndsWith    = declare("ends_with", Total|Matches, "Whether s ends with the suffix", stringTest)
	Contains    = declare("contains", Total|Matches|Searches, "Whether s holds the text", stringTest)
	Strpos      = declare("strpos", Total, "Where the text first occurs, from 1, or 0", "varchar varchar -> bigint").within(0, addressSpace)
	Substring   = declare("substring", Fails|Total, "The characters from a position, counted from 1, or that many of them",
		"varchar bigint -> varchar", "varchar bigint bigint -> varchar")
	Left        = declare("left", Total, "The first n characters, or all but the last -n", "varchar bigint -> varchar")
	Right       = declare("right", Total, "The last n characters, or all but the first -n", "varchar bigint -> varchar")
	Lower       = declare("lower", Total, "In lower case", stringToString)
	Upper       = declare("upper", Total, "In upper case", stringToString)
	LTrim       = declare("ltrim", Total, "Without those characters at the start", stringsToOne)
	RTrim       = declare("rtrim", Total, "Without those characters at the end", stringsToOne)
	LPad        = declare("lpad", Fails, "Padded at the start, or cut, to n characters", "varchar integer varchar -> varchar")
	RPad        = declare("rpad", Fails, "Padded at the end, or cut, to n characters", "varchar integer varchar -> varchar")
	Replace     = declare("replace", Total, "With each occurrence of one text replaced by another", "varchar varchar varchar -> varchar")
	Repeat      = declare("repeat", Fails, "Repeated n times", "varchar bigint -> varchar")
	Reverse     = declare("reverse", Total, "With its characters in reverse order", stringToString)
	SplitPart   = declare("split_part", 0, "The nth part between separators; from the end if n is negative", "varchar varchar bigint -> varchar")
	Ascii       = declare("ascii", 0, "The code point of the first character, or 0", "varchar -> integer")
	Chr         = declare("chr", Fails, "The character with that code point", "integer -> varchar")
	Translate   = declare("translate", CPUOnly|Slow, "With each character of one set replaced by its partner in another", "varchar varchar varchar -> varchar")
	Hex         = declare("hex", Slow, "In hexadecimal", "bigint -> varchar", stringToString, "blob -> varchar")
	MD5         = declare("md5", Slow, "The MD5 digest in hexadecimal", stringToString, "blob -> varchar")
	SHA256      = declare("sha256", Slow, "The SHA-256 digest in hexadecimal", stringToString, "blob -> varchar")
	Levenshtein = declare("levenshtein", Slow, "The edit distance", "varchar varchar -> bigint")
	StringSplit = declare("string_split", Builds|SeesNull|Slow, "The parts between separators; the whole string if the separator is NULL", "varchar varchar -> varchar[]")
	Printf      = declare("printf", CPUOnly|Fails|Slow, "Formats the arguments, of any type, as C's printf does")
	Format      = declare("format", CPUOnly|Fails|Slow, "Puts the arguments, of any type, in place of each {}")

	// The last argument of each holds the options, such as 'i'.
	RegexpMatches   = declare("regexp_matches", Fails|Matches|Slow, "Whether the pattern matches anywhere", "varchar varchar varchar -> boolean")
	RegexpFullMatch = declare("regexp_full_match", Fails|Matches|Slow, "Whether the pattern matches all of s", "varchar varchar varchar -> boolean")
	RegexpReplace   = declare("regexp_replace", Fails|Slow, "With the first match replaced, or all under option 'g'",
		"varchar varchar varchar varchar -> varchar")
	RegexpExtractAll = declare("regexp_extract_all", Builds|Fails|Slow, "That group of each match", "varchar varchar integer varchar -> varchar[]")
	StringSplitRegex = declare("string_split_regex", Builds|Fails|Slow, "The parts between matches", "varchar varchar varchar -> varchar[]")
	RegexpExtract    = declare("regexp_extract", Fails|Slow, "That group of the first match", "varchar varchar integer varchar -> varchar")
)

package function

const similarity = "varchar varchar -> double"

// Hashes, encodings and measures of likeness.
var (
	Try = declare("try", CPUOnly|SeesNull, "Its argument, of any type, or NULL where that raises a Data error")

	HashBits    = declare("hash_bits", Total, "DuckDB's 64-bit hash", "bigint -> bigint", "double -> bigint", "varchar -> bigint", "blob -> bigint")
	HashCombine = declare("hash_combine", Total, "The hash of two values, from theirs", "bigint bigint -> bigint")
	BitCount    = declare("bit_count", Total, "The number of bits that are set", "bigint -> bigint").within(0, 64)
	NextAfter   = declare("nextafter", CPUOnly|Total, "The neighbour of one float in the direction of another of its type")
	Binomial    = declare("binom", CPUOnly|Fails, "The number of ways to choose k of n", "integer integer -> hugeint")

	SHA1       = declare("sha1", Slow, "The SHA-1 digest in hexadecimal", stringToString, "blob -> varchar")
	Base64     = declare("base64", Slow, "In Base64", "blob -> varchar")
	FromBase64 = declare("from_base64", CPUOnly|Fails|Slow, "The bytes that Base64 stands for", "varchar -> blob")
	Unhex      = declare("unhex", Fails|Slow, "The bytes that hexadecimal digits stand for", "varchar -> blob")
	Bin        = declare("bin", CPUOnly|Slow, "In binary", "bigint -> varchar", stringToString)
	Unbin      = declare("unbin", CPUOnly|Fails|Slow, "The bytes that binary digits stand for", "varchar -> blob")
	ToBase     = declare("to_base", CPUOnly|Fails|Slow, "In a base from 2 to 36, with at least that many digits", "bigint integer integer -> varchar")
	Encode     = declare("encode", Total, "The bytes of the text", "varchar -> blob")
	Decode     = declare("decode", CPUOnly|Fails|Slow, "UTF-8 as text. Other bytes are an error, or with 'replace' a ?, or with 'ignore' left out", "blob varchar -> varchar")
	URLEncode  = declare("url_encode", Slow, "With % escapes for all but letters, digits and -._~", stringToString)
	URLDecode  = declare("url_decode", Fails|Slow, "With each % escape undone", stringToString)
	FormatSize = declare("format_size", CPUOnly|Slow, "A number of bytes in units of 1000 or 1024", "bigint bigint -> varchar")
	ParseSize  = declare("parse_formatted_bytes", CPUOnly|Fails|Slow, "The number of bytes in a size such as '1.5 GiB'", "varchar -> ubigint")
	Bar        = declare("bar", CPUOnly|Fails|Slow, "A bar for a value between a least and a greatest, padded to a width", "double double double double -> varchar")

	Graphemes    = declare("graphemes", CPUOnly|Slow, "The characters as a reader counts them, each with its accents and modifiers", "varchar -> varchar[]")
	StripAccents = declare("strip_accents", CPUOnly|Slow, "Without accents", stringToString)
	SortKey      = declare("sort_key", CPUOnly|Slow, "Text whose bytes sort as the first does in a language's alphabet", stringsToOne)
	Normalize    = declare("nfc_normalize", CPUOnly|Slow, "In Unicode's normal form C", stringToString)

	Hamming            = declare("hamming", CPUOnly|Fails|Slow, "The number of places at which texts of one length differ", "varchar varchar -> bigint")
	DamerauLevenshtein = declare("damerau_levenshtein", CPUOnly|Slow, "The edit distance, with a swap of neighbours as one edit", "varchar varchar -> bigint")
	Jaccard            = declare("jaccard", CPUOnly|Fails|Slow, "The share of either text's different bytes that both have", similarity)
	Jaro               = declare("jaro_similarity", Slow, "The Jaro similarity, from 0 to 1; 0 below a cutoff", similarity)
	JaroWinkler        = declare("jaro_winkler_similarity", Slow, "Likewise, with more weight on a common prefix", similarity)
)

package textfile

import "bytes"

// whyNotText looks at the start of a file. If that is not text, or not in the form that the options say, it explains
// why. Otherwise it returns "".
func whyNotText(data []byte) string {
	starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	lines := bytes.Count(data, []byte{'\n'})
	beside := func(pair string) bool { return lines > 0 && bytes.Count(data, []byte(pair)) == lines }
	switch {
	case starts("PAR1") && bytes.IndexByte(data, 0) >= 0:
		return "it is a Parquet file; use read_parquet or FORMAT parquet"
	case starts("PK\x03\x04"):
		return "it is an Excel or ZIP file; for a workbook, use read_xlsx or FORMAT xlsx"
	case starts("\x1f\x8b"):
		return "it is compressed; use compression = 'gzip'"
	case starts("\x28\xb5\x2f\xfd"):
		return "it is compressed; use compression = 'zstd'"
	case starts("\x00") && beside("\x00\n"):
		return "it looks like UTF-16 with no byte-order mark; use encoding = 'utf-16be'"
	case beside("\n\x00"):
		return "it looks like UTF-16 with no byte-order mark; use encoding = 'utf-16le'"
	}
	return ""
}

// isWebPage recognises what many servers answer, with a status of success, in place of a file.
func isWebPage(data []byte) bool {
	data = bytes.TrimSpace(data)
	start := bytes.ToLower(data[:min(len(data), len("<!doctype html"))])
	return string(start) == "<!doctype html" || bytes.HasPrefix(start, []byte("<html>")) || bytes.HasPrefix(start, []byte("<html "))
}

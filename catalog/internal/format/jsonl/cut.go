package jsonl

import "bytes"

// wholeObjects implements textfile.Text.Cut. It ends a block just after an outermost object, or after a bad line.
func wholeObjects(data []byte, last bool) int {
	if last {
		return len(data)
	}
	// Look for a line that starts an object. It cannot be in a string, since those hold no line ends, nor inside an
	// array or another object, where a bracket, a comma or a colon would come before it.
	for end := len(data); end > 0; {
		if end = bytes.LastIndex(data[:end], []byte("\n{")); end > 0 {
			if before := bytes.TrimRight(data[:end], " \t\r\n"); len(before) > 0 && !bytes.ContainsAny(before[len(before)-1:], "[,:") {
				return len(before)
			}
		}
	}
	return lastObjectEnd(data)
}

// lastObjectEnd counts braces. A bad line's stray quote or closing brace must not make it end within a later row.
func lastObjectEnd(data []byte) (whole int) {
	depth, inString, escaped := 0, false, false
	for at, c := range data {
		switch {
		case c == '\n':
			inString, escaped = false, false
		case escaped:
			escaped = false
		case c == '"':
			inString = !inString
		case inString:
			escaped = c == '\\'
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				whole = at + 1
			}
		}
	}
	return whole
}

package credential

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gsql/gsql/internal/sql/lexer"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// The words of CREATE SECRET, which are all that is shown of it: with a quote missing, any other may be a credential.
const harmless = " ( ) , = ; if not exists type s3 http provider config credential_chain chain profile key_id secret session_token " +
	"region endpoint url_style use_ssl true false scope bearer_token extra_http_headers map "

func isAmong(word, words string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(words, " "+word+" ")
}

// opensSecret reports whether credentials may follow a word. It has several signs, so that one still holds where the
// statement is misspelled.
func opensSecret(before, word string, next lexer.Kind) bool {
	quoted := next == lexer.String || next == lexer.Unterminated
	return word == "secret" && isAmong(before, " create replace temporary temp persistent ") ||
		before == "type" && isAmong(word, " s3 r2 gcs http ") && next == lexer.Symbol ||
		quoted && isAmong(word, " secret key_id session_token bearer_token ") ||
		isAmong(word, " extra_http_headers s3_access_key_id s3_secret_access_key s3_session_token ")
}

// inSecrets finds what may be credentials in the statements that define secrets, or were meant to.
func inSecrets(sql string) (found []span) {
	before, within := "", false
	for token := range lexer.Tokens(sql) {
		word := strings.ToLower(sql[token.Start:token.End])
		if within && !isAmong(word, harmless) {
			found = append(found, span{token.Start, token.End})
		}
		if !within && token.Kind == lexer.Comment { // a statement may have been commented out
			inner := token.Start + len("--")
			for _, each := range inSecrets(strings.NewReplacer("--", "  ", "/*", "  ").Replace(sql[inner:token.End])) {
				found = append(found, span{inner + each.start, inner + each.end})
			}
		}
		within = word != ";" && (within || token.Kind == lexer.Word && opensSecret(before, word, lexer.Next(sql, token.End).Kind))
		before = word
	}
	return found
}

// Mask puts a star for each character of SQL that may be part of a credential, so lines and columns stay as they were.
func Mask(sql string) string { return masked(sql, append(inSecrets(sql), inURLs(sql)...)) }

func masked(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var result strings.Builder
	done := 0
	for _, each := range spans {
		start, end := max(each.start, done), max(each.end, done)
		result.WriteString(text[done:start])
		result.WriteString(strings.Map(func(char rune) rune {
			if unicode.IsSpace(char) {
				return char
			}
			return '*'
		}, text[start:end]))
		done = end
	}
	return result.String() + text[done:]
}

// Censor gives an error's message and hint, less any credentials that they quote from the SQL.
func Censor(err *sqlerr.Error, message, sql string) (_, hint string) {
	if offset := int(err.Pos) - 1; offset >= 0 && offset < len(sql) {
		token := lexer.Next(sql, offset)
		overlaps := func(each span) bool { return each.start < token.End && token.Start < each.end }
		switch err.Kind {
		case sqlerr.Syntax, sqlerr.Name, sqlerr.Type, sqlerr.Data, sqlerr.Usage:
			if slices.ContainsFunc(inSecrets(sql), overlaps) {
				return string(err.Kind) + " error in a secret, whose text is not shown",
					"Write it as CREATE SECRET name (TYPE s3, KEY_ID '...', SECRET '...')."
			}
		}
		if err.Kind == sqlerr.Syntax && slices.ContainsFunc(inURLs(sql), overlaps) {
			return "syntax error at a URL with credentials, which is not shown", ""
		}
	}
	return masked(message, inURLs(message)), masked(err.Hint, inURLs(err.Hint))
}

package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/cmd/gsql/internal/render"
)

type command struct {
	name, arguments, help string
	least, most           int // arguments; a most of -1 is no limit
	run                   func(ctx context.Context, s *Session, arguments []string) error
}

func commands() []command {
	return []command{
		{".bail", "on|off", "Stop at the first error", 1, 1, toggle(func(s *Session) *bool { return &s.Bail })},
		{".exit", "", "The same as .quit", 0, 0, quit},
		{".headers", "on|off", "Print column names in csv and tsv", 1, 1, toggle(func(s *Session) *bool { return &s.Headers })},
		{".help", "", "List these commands", 0, 0, help},
		{".maxrows", "N|auto", "Show at most N rows of a table; 0 for all", 1, 1, limit(func(s *Session) *int { return &s.MaxRows })},
		{".maxwidth", "N|auto", "Fit tables to N columns of text; 0 for any width", 1, 1, limit(func(s *Session) *int { return &s.MaxWidth })},
		{".mode", "[NAME]", strings.Join(render.ModeNames(), ", "), 0, 1, mode},
		{".nullvalue", "TEXT", "Print this for NULL in csv and tsv", 1, 1, nullValue},
		{".open", "[--read-only] [PATH]", "Close the database, and open another or one in memory", 0, 2, open},
		{".print", "TEXT", "Print the text", 0, -1, printText},
		{".quit", "", "Leave the shell", 0, 0, quit},
		{".read", "FILE", "Run a script", 1, 1, readScript},
		{".schema", "[TABLE]", "Show the CREATE statements", 0, 1, listTables(func(t gsql.Table, _ bool) string { return t.SQL })},
		{".tables", "", "List the tables and views", 0, 0, listTables(shortName)},
		{".timer", "on|off", "Report each statement's time", 1, 1, toggle(func(s *Session) *bool { return &s.timer })},
	}
}

// CommandNames lists the dot commands.
func CommandNames() (names []string) {
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func (s *Session) command(ctx context.Context, line string) error {
	words, err := splitWords(line)
	if err != nil {
		return err
	}
	// As in the sqlite3 shell, any prefix that fits one command will do.
	matches := slices.DeleteFunc(commands(), func(c command) bool { return !strings.HasPrefix(c.name, strings.TrimSuffix(words[0], ";")) })
	if len(matches) == 0 {
		return fmt.Errorf("there is no command %q: .help lists them", words[0])
	}
	if len(matches) > 1 {
		return fmt.Errorf("%q could be %s or %s: .help lists the commands", words[0], matches[0].name, matches[1].name)
	}
	found, arguments := matches[0], words[1:]
	if len(arguments) < found.least || found.most >= 0 && len(arguments) > found.most {
		return errors.New(strings.TrimSpace("usage: " + found.name + " " + found.arguments))
	}
	return found.run(ctx, s, arguments)
}

// splitWords cuts at spaces. Single quotes keep text as it is, and double quotes allow backslash escapes.
func splitWords(line string) (words []string, err error) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		var word string
		switch line[0] {
		case '\'':
			var closed bool
			if word, line, closed = strings.Cut(line[1:], "'"); !closed {
				return nil, errors.New("a quote is never closed")
			}
		case '"':
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return nil, errors.New("a quote is never closed, or holds a bad backslash escape")
			}
			word, _ = strconv.Unquote(quoted)
			line = line[len(quoted):]
		default:
			end := strings.IndexAny(line+" ", " \t")
			word, line = line[:end], line[end:]
		}
		words = append(words, word)
	}
	return words, nil
}

func toggle(field func(*Session) *bool) func(context.Context, *Session, []string) error {
	return func(_ context.Context, s *Session, arguments []string) error {
		switch strings.ToLower(arguments[0]) {
		case "on", "true", "yes", "1":
			*field(s) = true
		case "off", "false", "no", "0":
			*field(s) = false
		default:
			return fmt.Errorf("%q is neither on nor off", arguments[0])
		}
		return nil
	}
}

func limit(field func(*Session) *int) func(context.Context, *Session, []string) error {
	return func(_ context.Context, s *Session, arguments []string) error {
		if arguments[0] == "auto" {
			*field(s) = render.Automatic
			return nil
		}
		number, err := strconv.ParseUint(arguments[0], 10, 20)
		if err != nil {
			return fmt.Errorf("%q is neither auto nor a number from 0 to a million", arguments[0])
		}
		*field(s) = int(number)
		return nil
	}
}

func quit(_ context.Context, s *Session, _ []string) error {
	s.stopped = true
	return nil
}

func help(_ context.Context, s *Session, _ []string) error {
	for _, c := range commands() {
		s.println(fmt.Sprintf("%-28s%s", c.name+" "+c.arguments, c.help))
	}
	return nil
}

func mode(_ context.Context, s *Session, arguments []string) error {
	if len(arguments) == 0 {
		s.println(string(s.Mode))
		return nil
	}
	chosen, err := render.ParseMode(arguments[0])
	if err == nil {
		s.Mode = chosen
	}
	return err
}

func nullValue(_ context.Context, s *Session, arguments []string) error {
	s.NullValue = arguments[0]
	return nil
}

func printText(_ context.Context, s *Session, arguments []string) error {
	s.println(strings.Join(arguments, " "))
	return nil
}

func readScript(ctx context.Context, s *Session, arguments []string) error {
	return s.read(ctx, arguments[0])
}

// shortName qualifies a table's name where that is not plain.
func shortName(t gsql.Table, severalDatabases bool) string {
	name := t.Name
	if t.Schema != "main" {
		name = t.Schema + "." + name
	}
	if severalDatabases {
		name = t.Database + "." + name
	}
	return render.Printable(name)
}

func listTables(line func(table gsql.Table, severalDatabases bool) string) func(context.Context, *Session, []string) error {
	return func(ctx context.Context, s *Session, arguments []string) error {
		tables, err := s.Engine.Tables(ctx)
		several := slices.ContainsFunc(tables, func(t gsql.Table) bool { return t.Database != tables[0].Database && t.Database != "temp" })
		if len(arguments) == 1 && err == nil {
			tables = slices.DeleteFunc(tables, func(t gsql.Table) bool {
				return !strings.EqualFold(t.Name, arguments[0]) && !strings.EqualFold(shortName(t, several), arguments[0])
			})
			if len(tables) == 0 {
				return fmt.Errorf("there is no table or view named %q", arguments[0])
			}
		}
		for _, table := range tables {
			s.println(line(table, several))
		}
		return err
	}
}

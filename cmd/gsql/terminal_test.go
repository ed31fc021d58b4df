//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	up, left       = "\x1b[A", "\x1b[D"
	home, end, del = "\x1b[1~", "\x1b[4~", "\x1b[3~" // as tmux sends them
	ctrlC, ctrlD   = "\x03", "\x04"
)

func pasted(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func TestCtrlCCancelsTheQueryAndKeepsTheTables(t *testing.T) {
	term := startTerminal(t, 100)
	term.run("CREATE TABLE t AS SELECT 6 * 7 AS a;", "1 row stored")
	term.press("SELECT max(i % 7) FROM range(1000000000000000) r(i); SELECT 'next';\r", `▏0% · [\d,]+ rows read · Ctrl-C cancels$`)
	term.press(ctrlC, "Error: the statement was canceled\ngsql>$")
	if strings.Contains(term.screen(), "rows read") {
		t.Errorf("the progress stayed:\n%s", term.screen())
	}
	term.press("DROP TABLE t\r", `\.\.\.$`)
	term.press(ctrlC, `\^C\ngsql>$`)
	term.run("FROM t;", `42 │.*\n1 row · [\d.]+ m?s · cpu`)
	term.press(ctrlD, "")
	if status := term.exitStatus(); status != 1 {
		t.Errorf("the exit status is %d after an error", status)
	}
}

func TestTablesFitTheTerminal(t *testing.T) {
	term := startTerminal(t, 60)
	term.run("SELECT i, repeat('山', 50) AS s\rFROM range(5000) r(i);", `│ +19 │ 山+… ?│\n│ +⋮ │ ⋮ +│\n│ +4980 │.*│ +4999 │.*\n5,000 rows \(40 shown\)`)
	term.run("SELECT "+strings.Repeat("1e9,\r", 9)+"2 AS z FROM range(30);", `│ … │ +z │.*10 columns \(4 shown`)
	term.run("SELECT 7 AS k,\r"+strings.Repeat("1e9,\r", 4)+"2 AS z;", `┘\n┌.*│ +7 │ 1000000000.0 │ +2 │\n.*\n1 row · [\d.]+ m?s`)
	term.run("SELECT e'a\\x1b[2Jb\\n' AS s;", regexp.QuoteMeta(`│ a\x1b[2Jb\n │`))
	term.run("FROM (VALUES (1.25e0), (10.5e0)) t(x);", `│   1\.25 │\n│  10\.5  │`)
	term.run(".maxrows 3\rFROM range(9);", `0 │\n│ +1 │\n│ +⋮ │\n│ +8 │`)
	term.run("EXPLAIN ANALYZE SELECT i % 3, sum(i)\rFROM range(99999) r(i) GROUP BY 1;", `\d+% █.*Aggregate`)
	term.run(".mode line\rSELECT 1 AS a, NULL AS bb;", "\n a = 1\nbb = NULL")
	if term.wrapped {
		t.Errorf("a line was wider than the terminal: %q", term.raw)
	}
}

func TestErrorsPointAndSuggest(t *testing.T) {
	term := startTerminal(t, 100)
	term.run("CREATE TABLE trips (fare INT);", "")
	term.run("SELECT\r  '山', fair FROM trips;", `LINE 2:   '山', fair FROM trips;\n {16}\^\n.*fare`)
	term.run("FROM trps;", `\^\n.*trips`)
	term.run("SELECT uper('a');", `\^\n.*upper`)
	term.run(`FROM trips WHERE fare = "yellow";`, "single quotes")
	term.run("help", `\.quit`)
	term.run("SET thread = 1;", `\^\n.*threads`)
}

func TestAStatementIsOneEntryOfAPrivateHistory(t *testing.T) {
	history := filepath.Join(t.TempDir(), "history")
	term := startTerminal(t, 80, "GSQL_HISTORY="+history)
	term.run("SELECT 'first';", "1 row")
	term.run("SELECT 1 -- one\r+ 2 AS n;", "│ +3 │")
	term.run("CREATE SECRET (TYPE s3, KEY_ID 'not', SECRET 'kept'); SELECT 4 + 4;", "│ +8 │")
	term.press(ctrlD, "")
	if info, err := os.Stat(history); term.exitStatus() != 0 || err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the history file: %v, %v", info, err)
	}

	term = startTerminal(t, 80, "GSQL_HISTORY="+history)
	term.press(up, `\ngsql> SELECT 1 -- one\n  \.\.\. \+ 2 AS n;$`)
	term.press(left+up+home+"\x1b[1;5C4\r", "(?s)SELECT 41 -- one.*│ +43 │.*gsql>$")
	term.press(up+up+up, "\ngsql> SELECT 'first';$")
	term.press(ctrlC, "gsql>$")
	term.press("\x12-- ON", `SELECT 41 -- one\n.*\nsearch: -- ON$`)
	term.press("\x12", `SELECT 1 -- one\n.*\nsearch: -- ON$`)
	term.press("\r", "(?s)│ +3 │.*gsql>$")
}

func TestEditingKeys(t *testing.T) {
	term := startTerminal(t, 20)
	term.press(del+"\x00xELECT '山山山山山山山'"+home+del+"S"+end+" AS s"+left, "\ngsql> SELECT '山山\n山山山山山' AS s$")
	term.press("\x1a", `\^Z\ngsql> SELECT.*\n.*AS s$`) // with no job control, Ctrl-Z comes straight back
	term.press(ctrlD+"t;", "' AS t;$")
	term.press("\r", "(?s)│ t +│.*│ 山山山山山山山 │.*gsql>$")
}

func TestPastesArriveIntactAndAtOnce(t *testing.T) {
	term := startTerminal(t, 80)
	const lines = 2000
	body := strings.Repeat("a\tb;\r\n", lines)
	want := fmt.Sprintf(`│ +%d │ +%d │`, 5*lines, lines)
	sql := "SELECT length(s), length(s) - length(replace(s, chr(9), '')) FROM (SELECT '" + body + "' AS s);"
	started := time.Now()
	term.run(pasted(sql), want)
	if elapsed := time.Since(started); elapsed > 5*time.Second {
		t.Errorf("the paste took %v", elapsed)
	}
	term.run("SELECT replace(replace('a\tb\r\nc', chr(9), 'T'), chr(10), 'N');", "│ aTbNc ")
	term.press(pasted("SELECT 5 AS a;\n.print six\n"), `\.\.\. \.print six\n  \.\.\.$`)
	term.press("\r", "(?s)│ +5 │.*\nsix\ngsql>$")
}

func TestCompletion(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "it's.csv"), []byte("velocity,n\n1,2\n"), 0o600))
	term := startTerminal(t, 200)
	term.run(`CREATE TABLE trips (pickup_zone INT, pickup_time INT, "Tip Amount" INT);`, "")
	for _, c := range [][2]string{
		{"SEL", "SELECT"},
		{"from tri", "from trips"},
		{"select date_tr", "select date_trunc("},
		{"from trips where tip", `from trips where "Tip Amount"`},
		{"from trips t where t.pickup_z", "from trips t where t.pickup_zone"},
		{"set gpu_m", "set gpu_memory_limit"},
		{".mo", ".mode"},
		{".mode ma", ".mode markdown"},
		{"from '" + folder + "/i", "from '" + folder + "/it''s.csv'"},
		{"from '" + folder + "/it''s.csv' select velo", "from '" + folder + "/it''s.csv' select velocity"},
	} {
		term.press(c[0]+"\t", "\ngsql> "+regexp.QuoteMeta(c[1])+"$")
		term.press("\x15", "\ngsql>$")
	}
	term.press("select pic\t", "gsql> select pickup_\npickup_time  pickup_zone$")
	term.press("\t", "gsql> select pickup_time\n")
	term.press("\t", "gsql> select pickup_zone\n")
	term.press(",", "gsql> select pickup_zone,$")
}

func TestColour(t *testing.T) {
	for setting, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		term := startTerminal(t, 80, setting)
		term.run("SELECT 'a'; oops;", "Error")
		if strings.Contains(term.raw, "\x1b[36mSELECT\x1b[0m \x1b[33m'a'") != coloured || strings.Contains(term.raw, "\x1b[0m") != coloured {
			t.Errorf("with %s: %q", setting, term.raw)
		}
	}
}

func TestASignalRestoresTheTerminal(t *testing.T) {
	term := startTerminal(t, 80)
	must(t, term.command.Process.Signal(syscall.SIGTERM))
	if status := term.exitStatus(); status != 1 || !strings.Contains(term.raw, "\x1b[?2004l") {
		t.Errorf("status %d: %q", status, term.raw)
	}
}

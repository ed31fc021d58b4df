package answer

import (
	"math/big"
	"strings"
	"testing"
)

// rows reads "1,a 2,b" as two rows of two columns.
func rows(text string) (parsed []Row) {
	for row := range strings.FieldsSeq(text) {
		parsed = append(parsed, strings.Split(row, ","))
	}
	return parsed
}

func TestCheckAllowsOnlyWhatTiesLeaveOpen(t *testing.T) {
	ties := [][]Row{rows("1,a 1,b"), rows("2,c"), rows("3,d 3,e 3,f")}
	for _, test := range []struct {
		skip, count int
		got         string
		right       bool
	}{
		{0, 6, "1,a 1,b 2,c 3,d 3,e 3,f", true},
		{0, 6, "1,b 1,a 2,c 3,f 3,d 3,e", true},
		{0, 6, "1,a 2,c 1,b 3,d 3,e 3,f", false},
		{0, 6, "1,a 1,a 2,c 3,d 3,e 3,f", false},
		{0, 4, "1,a 1,b 2,c 3,f", true},
		{0, 4, "1,a 1,b 2,c 3,z", false},
		{0, 4, "1,a 1,b 3,d 3,e", false},
		{0, 4, "1,a 1,b 2,c", false},
		{0, 1, "1", false},
		{1, 2, "1,a 2,c", true},
		{1, 2, "1,a 1,b", false},
	} {
		reference := Reference{Tolerances: []float64{0, 0}, Ties: ties, Skip: test.skip, Count: test.count}
		if err := reference.Check(rows(test.got)); (err == nil) != test.right {
			t.Errorf("%+v: Check gave %v", test, err)
		}
	}
}

func TestNear(t *testing.T) {
	for _, test := range []struct {
		a, b      string
		tolerance float64
		near      bool
	}{
		{"1", "1.000000000001", DoubleTolerance, true},
		{"1", "1.0000000001", DoubleTolerance, false},
		{"1.0", "1.00", 0, false},
		{"9007199254740992", "9007199254740993", 0, false},
		{"NaN", "NaN", DoubleTolerance, true},
		{"NaN", "1", DoubleTolerance, false},
		{"+Inf", "-Inf", DoubleTolerance, false},
		{"+Inf", "1e308", DoubleTolerance, false},
		{"NULL", "0", DoubleTolerance, false},
	} {
		if Near(Row{test.a}, Row{test.b}, []float64{test.tolerance}) != test.near {
			t.Errorf("wrong for %+v", test)
		}
	}
}

func TestText(t *testing.T) {
	if Text("NULL") == Text(nil) {
		t.Error("the string NULL looks like NULL")
	}
	if got := Decimal(big.NewInt(-50), 3); got != "-0.050" {
		t.Errorf("got %s, want -0.050", got)
	}
}

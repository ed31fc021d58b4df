package csv

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestRegularRecordsAreReadAsAnyOther(t *testing.T) {
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	pieces := []string{",", ",", ",", "a", "a longer text", " ", `"`, `"x,y"`, `""`, `\`, "\n", "\r\n", "\r", "\t", "é"}
	for range 100_000 {
		var data []byte
		for range 20 {
			data = append(data, pieces[random.IntN(len(pieces))]...)
		}
		d := &dialect{delimiter: []byte{','}, quote: []byte{'"', '"', 0}[random.IntN(3)], escape: `"\`[random.IntN(2)], quotedNulls: random.IntN(2) == 0}
		fast, general := tokenizer{dialect: d, data: data}, tokenizer{dialect: d, data: data}
		got := make([][]byte, 3)
		if !fast.regularRecord([]int{0, 1, 2}, [][][]byte{got[0:], got[1:], got[2:]}, 0) {
			if fast.at != 0 {
				t.Fatalf("%q: a refusal moved to %d", data, fast.at)
			}
			continue
		}
		read++
		if want, _, err := general.record(nil, 4); err != nil || fast.at != general.at || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %q, want %q (%v)", data, got, want, err)
		}
	}
	if read < 1000 {
		t.Errorf("only %d records were regular", read)
	}
}

package keys

import (
	"bytes"
	"encoding/binary"
)

func (t *Table) insertWords(words, hashes []uint64, numbers []int32) {
	slots, stored, count := t.slots.Values, t.words[0].Values[:t.count+1+len(words)], t.count
	mask := uint64(len(slots) - 1)
	words, numbers = words[:len(hashes)], numbers[:len(hashes)]
	for row, hash := range hashes {
		for at := hash & mask; ; at = (at + 1) & mask {
			entry := slots[at]
			if entry == 0 {
				count++
				entry = hash<<32 | uint64(count)
				slots[at], stored[count] = entry, words[row]
			} else if uint32(entry>>32) != uint32(hash) || stored[uint32(entry)] != words[row] {
				continue
			}
			numbers[row] = int32(entry)
			break
		}
	}
	t.count, t.words[0].Values = count, stored[:count+1]
}

// insertPairs serves, among others, one key of 64 bits that may be NULL.
func (t *Table) insertPairs(firsts, seconds, hashes []uint64, numbers []int32) {
	slots, count, room := t.slots.Values, t.count, t.count+1+len(hashes)
	storedFirsts, storedSeconds, mask := t.words[0].Values[:room], t.words[1].Values[:room], uint64(len(slots)-1)
	firsts, seconds, numbers = firsts[:len(hashes)], seconds[:len(hashes)], numbers[:len(hashes)]
	for row, hash := range hashes {
		for at := hash & mask; ; at = (at + 1) & mask {
			entry := slots[at]
			if entry == 0 {
				count++
				entry = hash<<32 | uint64(count)
				slots[at], storedFirsts[count], storedSeconds[count] = entry, firsts[row], seconds[row]
			} else if number := uint32(entry); uint32(entry>>32) != uint32(hash) || storedFirsts[number] != firsts[row] || storedSeconds[number] != seconds[row] {
				continue
			}
			numbers[row] = int32(entry)
			break
		}
	}
	t.count, t.words[0].Values, t.words[1].Values = count, storedFirsts[:count+1], storedSeconds[:count+1]
}

// insertStrings serves a key of one string, and whatever fits beside its digest.
func (t *Table) insertStrings(in *Packed, first int, hashes []uint64, numbers []int32) {
	slots, count, mask := t.slots.Values, t.count, uint64(len(t.slots.Values)-1)
	stored, ends, data := t.words[0].Values[:count+1+len(hashes)], t.offsets[0].Values[:count+2+len(hashes)], t.data[0].Values
	words, offsets, source := in.Words[0][first:][:len(hashes)], in.Texts[0].Offsets[first:][:len(hashes)+1], in.Texts[0].Data
	for row, hash := range hashes {
		text := source[offsets[row]:offsets[row+1]]
		for at := hash & mask; ; at = (at + 1) & mask {
			entry := slots[at]
			if entry == 0 {
				count++
				entry, data = hash<<32|uint64(count), append(data, text...)
				slots[at], stored[count], ends[count+1] = entry, words[row], int64(len(data))
			} else if number := uint32(entry); uint32(entry>>32) != uint32(hash) || stored[number] != words[row] {
				continue
			} else if !in.spelled {
				if known := data[ends[number]:ends[number+1]]; len(known) != len(text) {
					continue
				} else if last := len(text) - 8; uint(last) <= 8 {
					if (wordAt(known, 0)^wordAt(text, 0))|(wordAt(known, last)^wordAt(text, last)) != 0 {
						continue
					}
				} else if last > 0 && !bytes.Equal(known, text) { // a shorter one is spelled out
					continue
				}
			}
			numbers[row] = int32(entry)
			break
		}
	}
	t.count, t.words[0].Values, t.offsets[0].Values, t.data[0].Values = count, stored[:count+1], ends[:count+2], data
}

func wordAt(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at:]) }

func (t *Table) insertAny(in *Packed, first int, hashes []uint64, numbers []int32) {
	slots, mask := t.slots.Values, uint64(len(t.slots.Values)-1)
	for row, hash := range hashes {
		for at := hash & mask; ; at = (at + 1) & mask {
			entry := slots[at]
			if entry == 0 {
				t.store(in, first+row)
				entry = hash<<32 | uint64(t.count)
				slots[at] = entry
			} else if uint32(entry>>32) != uint32(hash) || !t.holds(int(uint32(entry)), in, first+row) {
				continue
			}
			numbers[row] = int32(entry)
			break
		}
	}
}

func (t *Table) holds(number int, in *Packed, row int) bool {
	for w, words := range in.Words {
		if t.words[w].Values[number] != words[row] {
			return false
		}
	}
	for i := range in.Unspelled() {
		offsets := t.offsets[i].Values
		if !bytes.Equal(t.data[i].Values[offsets[number]:offsets[number+1]], in.Texts[i].At(row)) {
			return false
		}
	}
	return true
}

func (t *Table) store(in *Packed, row int) {
	t.count++
	for w, words := range in.Words {
		t.words[w].Values = append(t.words[w].Values, words[row])
	}
	for i := range in.Texts {
		t.data[i].Values = append(t.data[i].Values, in.Texts[i].At(row)...)
		t.offsets[i].Values = append(t.offsets[i].Values, int64(len(t.data[i].Values)))
	}
}

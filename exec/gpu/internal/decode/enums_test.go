package decode

import (
	"testing"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/internal/data/pages"
)

// Package pages cannot import the kernels' enums, and its values go to them unchanged.
func TestPagesNumbersAreTheKernels(t *testing.T) {
	sameNumbers(t, map[pages.Conversion]int{
		pages.AsStored: abi.ConversionAsStored, pages.Unsigned: abi.ConversionFromUnsigned, pages.Millis: abi.ConversionFromMillis,
		pages.Int96Nanos: abi.ConversionFromInt96Nanos, pages.Int96: abi.ConversionFromInt96, pages.BigEndian: abi.ConversionFromBigEndian,
		pages.Half: abi.ConversionFromHalf, pages.Interval: abi.ConversionFromInterval, pages.UUID: abi.ConversionFromUuid,
		pages.Text: abi.ConversionAsText, pages.Blob: abi.ConversionAsBlob,
	})
	sameNumbers(t, map[pages.Encoding]int{
		pages.Plain: abi.EncodingPlain, pages.Indexes: abi.EncodingIndexes, pages.Runs: abi.EncodingBooleanRuns,
		pages.DeltaBinaryPacked: abi.EncodingDeltaBinaryPacked, pages.DeltaLengthByteArray: abi.EncodingDeltaLengthByteArray,
		pages.DeltaByteArray: abi.EncodingDeltaByteArray, pages.ByteStreamSplit: abi.EncodingByteStreamSplit,
	})
	sameNumbers(t, map[pages.Levels]int{
		pages.NoLevels: abi.LevelsNoLevels, pages.PrefixedLevels: abi.LevelsPrefixedLevels, pages.LeadingLevels: abi.LevelsLeadingLevels,
	})
}

func sameNumbers[T ~uint8](t *testing.T, inKernels map[T]int) {
	for inGo, want := range inKernels {
		if int(inGo) != want {
			t.Errorf("%T %[1]d is %d in the kernels", inGo, want)
		}
	}
}

// Code generated from kernels/ by ./generate. DO NOT EDIT.

package abi

import "github.com/gsql/gsql/exec/gpu/internal/device"

// From aggregate.cuh.
const (
	HotEntries = 512
)

// The values of WordOperation in aggregate.cuh.
const (
	WordOperationCountWord   = 0
	WordOperationAddWord     = 1
	WordOperationRaise32Word = 2
	WordOperationRaise64Word = 3
	WordOperationFlagWord    = 4
)

// The values of OutputKind in aggregate_finish.cu.
const (
	OutputKey            = 0
	OutputRow            = 1
	OutputCount          = 2
	OutputIntegerSum     = 3
	OutputIntegerExtreme = 4
	OutputFloatExtreme   = 5
	OutputFloatSum       = 6
)

// MarkTakenSlots is mark_taken_slots in aggregate_finish.cu.
var MarkTakenSlots = Kernel[MarkTakenParams]{device.Kernel{Source: `#include "aggregate_finish.cu"`, Name: "mark_taken_slots"}}

// FinishGroups is finish_groups in aggregate_finish.cu.
var FinishGroups = Kernel[FinishParams]{device.Kernel{Source: `#include "aggregate_finish.cu"`, Name: "finish_groups"}}

// From base.cuh.
const (
	WarpSize = 32
)

// From chain.cuh.
const (
	ChainThreads = 256
)

// From checksum.cu.
const (
	ChecksumThreads = 256
)

// CheckPages is check_pages in checksum.cu.
var CheckPages = Kernel[ChecksumParams]{device.Kernel{Source: `#include "checksum.cu"`, Name: "check_pages"}}

// MarkKeptRows is mark_kept_rows in collect.cu.
var MarkKeptRows = Kernel[KeptRowsParams]{device.Kernel{Source: `#include "collect.cu"`, Name: "mark_kept_rows"}}

// ListKeptRows is list_kept_rows in collect.cu.
var ListKeptRows = Kernel[ListElementsParams]{device.Kernel{Source: `#include "collect.cu"`, Name: "list_kept_rows"}}

// BoundGroups is bound_groups in collect.cu.
var BoundGroups = Kernel[GroupBoundsParams]{device.Kernel{Source: `#include "collect.cu"`, Name: "bound_groups"}}

// ListPieces is list_pieces in collect.cu.
var ListPieces = Kernel[JoinPiecesParams]{device.Kernel{Source: `#include "collect.cu"`, Name: "list_pieces"}}

// DropFirstSeparators is drop_first_separators in collect.cu.
var DropFirstSeparators = Kernel[JoinGroupsParams]{device.Kernel{Source: `#include "collect.cu"`, Name: "drop_first_separators"}}

// BoundJoinedText is bound_joined_text in collect.cu.
var BoundJoinedText = Kernel[JoinGroupsParams]{device.Kernel{Source: `#include "collect.cu"`, Name: "bound_joined_text"}}

// The values of HeldKind in column_view.cuh.
const (
	HeldAsI64      = 0
	HeldAsI128     = 1
	HeldAsF32      = 2
	HeldAsF64      = 3
	HeldAsInterval = 4
	HeldAsText     = 5
	HeldAsNested   = 6
)

// From concat.cu.
const (
	ConcatThreads   = 256
	ConcatPerThread = 8
	ConcatTileSize  = ConcatThreads * ConcatPerThread
)

// CopyPieces is copy_pieces in concat.cu.
var CopyPieces = Kernel[CopyPiecesParams]{device.Kernel{Source: `#include "concat.cu"`, Name: "copy_pieces"}}

// From decompress.cu.
const (
	DecompressThreads = DecompressWarps * WarpSize
)

// FindFragments is find_fragments in decompress.cu.
var FindFragments = Kernel[DecompressParams]{device.Kernel{Source: `#include "decompress.cu"`, Name: "find_fragments"}}

// DecompressFragments is decompress_fragments in decompress.cu.
var DecompressFragments = Kernel[DecompressParams]{device.Kernel{Source: `#include "decompress.cu"`, Name: "decompress_fragments"}}

// DecompressBlocks is decompress_blocks in decompress.cu.
var DecompressBlocks = Kernel[DecompressParams]{device.Kernel{Source: `#include "decompress.cu"`, Name: "decompress_blocks"}}

// The values of NestedKind in encode_nested.cu.
const (
	NestedKindInteger  = 0
	NestedKindFloat    = 1
	NestedKindString   = 2
	NestedKindList     = 3
	NestedKindStruct   = 4
	NestedKindInterval = 5
)

// EncodeLevel is encode_level in encode_nested.cu.
var EncodeLevel = Kernel[EncodeParams]{device.Kernel{Source: `#include "encode_nested.cu"`, Name: "encode_level"}}

// From exact_sum.cuh.
const (
	ExponentBias = 1100
)

// From gather.cu.
const (
	GatherThreads       = 256
	GatherRowsPerThread = 8
	GatherMaxColumns    = 8
)

// Gather is gather in gather.cu.
var Gather = Kernel[GatherParams]{device.Kernel{Source: `#include "gather.cu"`, Name: "gather"}}

// The values of GroupingKind in group_steps.cu.
const (
	GroupingDenseKeys  = 0
	GroupingMarkedKeys = 1
	GroupingPackedKeys = 2
	GroupingKeysByRow  = 3
)

// The values of UpdateKind in group_steps.cu.
const (
	UpdateCountRows   = 0
	UpdateCountNulls  = 1
	UpdateSumIntegers = 2
	UpdateSumFloats   = 3
	UpdateBestCode    = 4
	UpdateBestFloat   = 5
	UpdateBestRow     = 6
)

// GroupRows is group_rows in group_steps.cu.
var GroupRows = Kernel[GroupRowsParams]{device.Kernel{Source: `#include "group_steps.cu"`, Name: "group_rows"}}

// MeasureSum is measure_sum in group_steps.cu.
var MeasureSum = Kernel[MeasureSumParams]{device.Kernel{Source: `#include "group_steps.cu"`, Name: "measure_sum"}}

// The values of BuildKind in join_steps.cu.
const (
	BuildMarkSlots  = 0
	BuildPlaceRows  = 1
	BuildEndChains  = 2
	BuildLinkChains = 3
	BuildHashRows   = 4
)

// MeasureBounds is measure_bounds in join_steps.cu.
var MeasureBounds = Kernel[MeasureBoundsParams]{device.Kernel{Source: `#include "join_steps.cu"`, Name: "measure_bounds"}}

// RaiseTree is raise_tree in join_steps.cu.
var RaiseTree = Kernel[RaiseTreeParams]{device.Kernel{Source: `#include "join_steps.cu"`, Name: "raise_tree"}}

// BuildJoin is build_join in join_steps.cu.
var BuildJoin = Kernel[BuildJoinParams]{device.Kernel{Source: `#include "join_steps.cu"`, Name: "build_join"}}

// TestJoin is test_join in join_steps.cu.
var TestJoin = Kernel[TestJoinParams]{device.Kernel{Source: `#include "join_steps.cu"`, Name: "test_join"}}

// StartChains is start_chains in join_steps.cu.
var StartChains = Kernel[StartChainsParams]{device.Kernel{Source: `#include "join_steps.cu"`, Name: "start_chains"}}

// WalkChains is walk_chains in join_steps.cu.
var WalkChains = Kernel[WalkChainsParams]{device.Kernel{Source: `#include "join_steps.cu"`, Name: "walk_chains"}}

// NoteMatches is note_matches in join_steps.cu.
var NoteMatches = Kernel[NoteMatchesParams]{device.Kernel{Source: `#include "join_steps.cu"`, Name: "note_matches"}}

// InterleaveElements is interleave_elements in nested_build.cu.
var InterleaveElements = Kernel[InterleaveParams]{device.Kernel{Source: `#include "nested_build.cu"`, Name: "interleave_elements"}}

// ChooseBranches is choose_branches in nested_build.cu.
var ChooseBranches = Kernel[ChooseBranchesParams]{device.Kernel{Source: `#include "nested_build.cu"`, Name: "choose_branches"}}

// FlagLists is flag_lists in nested_build.cu.
var FlagLists = Kernel[FlagListsParams]{device.Kernel{Source: `#include "nested_build.cu"`, Name: "flag_lists"}}

// SliceLists is slice_lists in nested_build.cu.
var SliceLists = Kernel[SliceListsParams]{device.Kernel{Source: `#include "nested_build.cu"`, Name: "slice_lists"}}

// From offsets.cu.
const (
	OffsetsThreads   = 256
	OffsetsPerThread = 16
	OffsetsTileSize  = OffsetsThreads * OffsetsPerThread
)

// OffsetsOfLengths is offsets_of_lengths in offsets.cu.
var OffsetsOfLengths = Kernel[LengthsParams]{device.Kernel{Source: `#include "offsets.cu"`, Name: "offsets_of_lengths"}}

// OffsetsOfPicks is offsets_of_picks in offsets.cu.
var OffsetsOfPicks = Kernel[PickedParams]{device.Kernel{Source: `#include "offsets.cu"`, Name: "offsets_of_picks"}}

// The values of Encoding in page_decode.cu.
const (
	EncodingPlain                = 0
	EncodingIndexes              = 1
	EncodingBooleanRuns          = 2
	EncodingDeltaBinaryPacked    = 3
	EncodingDeltaLengthByteArray = 4
	EncodingDeltaByteArray       = 5
	EncodingByteStreamSplit      = 6
)

// The values of Levels in page_decode.cu.
const (
	LevelsNoLevels       = 0
	LevelsPrefixedLevels = 1
	LevelsLeadingLevels  = 2
)

// DecodePages is decode_pages in page_decode.cu.
var DecodePages = Kernel[DecodeParams]{device.Kernel{Source: `#include "page_decode.cu"`, Name: "decode_pages"}}

// From page_runs.cuh.
const (
	PageThreads = 256
	PageWarps   = PageThreads / WarpSize
)

// The values of Conversion in page_values.cuh.
const (
	ConversionAsStored       = 0
	ConversionFromUnsigned   = 1
	ConversionFromMillis     = 2
	ConversionFromInt96      = 3
	ConversionFromInt96Nanos = 4
	ConversionFromBigEndian  = 5
	ConversionFromHalf       = 6
	ConversionFromInterval   = 7
	ConversionFromUuid       = 8
	ConversionAsText         = 9
	ConversionAsBlob         = 10
)

// From radix_sort.cuh.
const (
	DigitBits = 8
	Bins      = 1 << DigitBits
)

// From radix_sort.cuh.
const (
	RadixThreads = 384
	RadixWarps   = RadixThreads / WarpSize
)

// FindDigitStarts is find_digit_starts in radix_sort.cuh.
var FindDigitStarts = Kernel[DigitStartsParams]{device.Kernel{Source: `#include "radix_sort.cuh"`, Name: "find_digit_starts"}}

// From radix_sort32.cu.
const (
	RadixSort32RowsPerThread = 20
)

// CountDigits32 is count_digits32 in radix_sort32.cu.
var CountDigits32 = Kernel[DigitCountParams]{device.Kernel{Source: `#include "radix_sort32.cu"`, Name: "count_digits32"}}

// Scatter32 is scatter32 in radix_sort32.cu.
var Scatter32 = Kernel[PassParams]{device.Kernel{Source: `#include "radix_sort32.cu"`, Name: "scatter32"}}

// From radix_sort64.cu.
const (
	RadixSort64RowsPerThread = 15
)

// CountDigits64 is count_digits64 in radix_sort64.cu.
var CountDigits64 = Kernel[DigitCountParams]{device.Kernel{Source: `#include "radix_sort64.cu"`, Name: "count_digits64"}}

// Scatter64 is scatter64 in radix_sort64.cu.
var Scatter64 = Kernel[PassParams]{device.Kernel{Source: `#include "radix_sort64.cu"`, Name: "scatter64"}}

// From ranges.cu.
const (
	RangesThreads  = 256
	RangesTileSize = 512
)

// CopyRanges is copy_ranges in ranges.cu.
var CopyRanges = Kernel[RangesParams]{device.Kernel{Source: `#include "ranges.cu"`, Name: "copy_ranges"}}

// NumberRanges is number_ranges in ranges.cu.
var NumberRanges = Kernel[RangesParams]{device.Kernel{Source: `#include "ranges.cu"`, Name: "number_ranges"}}

// ListMatches is list_matches in regex_lists.cu.
var ListMatches = Kernel[RegexListParams]{device.Kernel{Source: `#include "regex_lists.cu"`, Name: "list_matches"}}

// From segmented_scan.cu.
const (
	SegmentedScanLimbBits = 32
	SegmentedScanItems    = 8
)

// The values of Term in segmented_scan.cu.
const (
	TermCode            = 0
	TermIntegerLimb     = 1
	TermLastIntegerLimb = 2
	TermFloatLimb       = 3
	TermFloatSpecials   = 4
)

// ReduceStretches is reduce_stretches in segmented_scan.cu.
var ReduceStretches = Kernel[ScanParams]{device.Kernel{Source: `#include "segmented_scan.cu"`, Name: "reduce_stretches"}}

// ScanStretches is scan_stretches in segmented_scan.cu.
var ScanStretches = Kernel[ScanParams]{device.Kernel{Source: `#include "segmented_scan.cu"`, Name: "scan_stretches"}}

// From select.cu.
const (
	SelectThreads        = 256
	SelectWordsPerThread = 8
	SelectWordBits       = 32
)

// CountBits is count_bits in select.cu.
var CountBits = Kernel[SelectParams]{device.Kernel{Source: `#include "select.cu"`, Name: "count_bits"}}

// SelectBits is select_bits in select.cu.
var SelectBits = Kernel[SelectParams]{device.Kernel{Source: `#include "select.cu"`, Name: "select_bits"}}

// Sequence is sequence in sequence.cu.
var Sequence = Kernel[SequenceParams]{device.Kernel{Source: `#include "sequence.cu"`, Name: "sequence"}}

// From sequences.cuh.
const (
	DecompressWarps = 4
)

// From snappy.cuh.
const (
	FragmentBytes = 1 << 16
)

// From sort.cu.
const (
	SortLengthBits = 4
)

// CheckOrder is check_order in sort.cu.
var CheckOrder = Kernel[OrderCheckParams]{device.Kernel{Source: `#include "sort.cu"`, Name: "check_order"}}

// PackKeys is pack_keys in sort.cu.
var PackKeys = Kernel[PackParams]{device.Kernel{Source: `#include "sort.cu"`, Name: "pack_keys"}}

// FindFirstDifference is find_first_difference in sort.cu.
var FindFirstDifference = Kernel[DifferenceParams]{device.Kernel{Source: `#include "sort.cu"`, Name: "find_first_difference"}}

// MarkStarts is mark_starts in sort.cu.
var MarkStarts = Kernel[StartsParams]{device.Kernel{Source: `#include "sort.cu"`, Name: "mark_starts"}}

// FinishShortSegments is finish_short_segments in sort.cu.
var FinishShortSegments = Kernel[ShortSegmentParams]{device.Kernel{Source: `#include "sort.cu"`, Name: "finish_short_segments"}}

// PlaceRows is place_rows in sort.cu.
var PlaceRows = Kernel[PlaceParams]{device.Kernel{Source: `#include "sort.cu"`, Name: "place_rows"}}

// The values of FieldKind in sort_keys.cuh.
const (
	FieldNullFlag     = 0
	FieldInteger      = 1
	FieldWideLow      = 2
	FieldWideHigh     = 3
	FieldFloat32      = 4
	FieldFloat64      = 5
	FieldIntervalLow  = 6
	FieldIntervalHigh = 7
	FieldText         = 8
)

// MergeRuns is merge_runs in sort_merge.cu.
var MergeRuns = Kernel[MergeParams]{device.Kernel{Source: `#include "sort_merge.cu"`, Name: "merge_runs"}}

// SplitStrings is split_strings in split.cu.
var SplitStrings = Kernel[SplitParams]{device.Kernel{Source: `#include "split.cu"`, Name: "split_strings"}}

// From status.cuh.
const (
	MaxScratchBytes = 1 << 30
)

// The values of CopyKind in steps.cu.
const (
	CopyValues       = 0
	CopyStrings      = 1
	CopyPositions    = 2
	CopyNullFlags    = 3
	CopyFailureFlags = 4
)

// CopyColumn is copy_column in steps.cu.
var CopyColumn = Kernel[CopyColumnParams]{device.Kernel{Source: `#include "steps.cu"`, Name: "copy_column"}}

// LookUpEntries is look_up_entries in steps.cu.
var LookUpEntries = Kernel[LookUpParams]{device.Kernel{Source: `#include "steps.cu"`, Name: "look_up_entries"}}

// FindFailure is find_failure in steps.cu.
var FindFailure = Kernel[FindFailureParams]{device.Kernel{Source: `#include "steps.cu"`, Name: "find_failure"}}

// MarkRows is mark_rows in steps.cu.
var MarkRows = Kernel[MarkRowsParams]{device.Kernel{Source: `#include "steps.cu"`, Name: "mark_rows"}}

// ScatterPicks is scatter_picks in steps.cu.
var ScatterPicks = Kernel[ScatterPicksParams]{device.Kernel{Source: `#include "steps.cu"`, Name: "scatter_picks"}}

// PartOfKeys is part_of_keys in steps.cu.
var PartOfKeys = Kernel[PartOfKeysParams]{device.Kernel{Source: `#include "steps.cu"`, Name: "part_of_keys"}}

// The values of RowColumnKind in to_rows.cu.
const (
	RowColumnKindInteger = 0
	RowColumnKindFloat   = 1
	RowColumnKindString  = 2
)

// ToRows is to_rows in to_rows.cu.
var ToRows = Kernel[ToRowsParams]{device.Kernel{Source: `#include "to_rows.cu"`, Name: "to_rows"}}

// MeasureRows is measure_rows in to_rows.cu.
var MeasureRows = Kernel[SizeParams]{device.Kernel{Source: `#include "to_rows.cu"`, Name: "measure_rows"}}

// SampleRows is sample_rows in top_n.cu.
var SampleRows = Kernel[SampleParams]{device.Kernel{Source: `#include "top_n.cu"`, Name: "sample_rows"}}

// MarkUpToPivot is mark_up_to_pivot in top_n.cu.
var MarkUpToPivot = Kernel[PivotParams]{device.Kernel{Source: `#include "top_n.cu"`, Name: "mark_up_to_pivot"}}

// RaiseToListLengths is raise_to_list_lengths in unnest.cu.
var RaiseToListLengths = Kernel[LongestParams]{device.Kernel{Source: `#include "unnest.cu"`, Name: "raise_to_list_lengths"}}

// FindListElements is find_list_elements in unnest.cu.
var FindListElements = Kernel[ElementParams]{device.Kernel{Source: `#include "unnest.cu"`, Name: "find_list_elements"}}

// From unpack.cu.
const (
	UnpackWarps      = 4
	UnpackThreads    = UnpackWarps * WarpSize
	UnpackTileRows   = 1024
	UnpackPieceBytes = 4096
)

// The values of PackingKind in unpack.cu.
const (
	PackingNoPacking  = 0
	PackingAsIntegers = 1
	PackingAsPairs    = 2
	PackingAsDecimals = 3
	PackingAsText     = 4
	PackingAsSymbols  = 5
)

// UnpackChunks is unpack_chunks in unpack.cu.
var UnpackChunks = Kernel[UnpackParams]{device.Kernel{Source: `#include "unpack.cu"`, Name: "unpack_chunks"}}

// The values of Pick in window.cu.
const (
	PickLead = 0
	PickNth  = 1
	PickLast = 2
)

// CountMarks is count_marks in window.cu.
var CountMarks = Kernel[CountMarksParams]{device.Kernel{Source: `#include "window.cu"`, Name: "count_marks"}}

// MarkValues is mark_values in window.cu.
var MarkValues = Kernel[MarkValuesParams]{device.Kernel{Source: `#include "window.cu"`, Name: "mark_values"}}

// InvertOrder is invert_order in window.cu.
var InvertOrder = Kernel[InvertParams]{device.Kernel{Source: `#include "window.cu"`, Name: "invert_order"}}

// FindRangeBounds is find_range_bounds in window.cu.
var FindRangeBounds = Kernel[RangeBoundParams]{device.Kernel{Source: `#include "window.cu"`, Name: "find_range_bounds"}}

// RankRows is rank_rows in window.cu.
var RankRows = Kernel[RankParams]{device.Kernel{Source: `#include "window.cu"`, Name: "rank_rows"}}

// CountInFrames is count_in_frames in window.cu.
var CountInFrames = Kernel[CountParams]{device.Kernel{Source: `#include "window.cu"`, Name: "count_in_frames"}}

// PickRows is pick_rows in window.cu.
var PickRows = Kernel[PickParams]{device.Kernel{Source: `#include "window.cu"`, Name: "pick_rows"}}

// MeasureExponents is measure_exponents in window_aggregate.cu.
var MeasureExponents = Kernel[MeasureParams]{device.Kernel{Source: `#include "window_aggregate.cu"`, Name: "measure_exponents"}}

// SumIntegerFrames is sum_integer_frames in window_aggregate.cu.
var SumIntegerFrames = Kernel[SumParams]{device.Kernel{Source: `#include "window_aggregate.cu"`, Name: "sum_integer_frames"}}

// SumFloatFrames is sum_float_frames in window_aggregate.cu.
var SumFloatFrames = Kernel[SumParams]{device.Kernel{Source: `#include "window_aggregate.cu"`, Name: "sum_float_frames"}}

// ScanBlocks is scan_blocks in window_aggregate.cu.
var ScanBlocks = Kernel[BlockParams]{device.Kernel{Source: `#include "window_aggregate.cu"`, Name: "scan_blocks"}}

// DoubleBlocks is double_blocks in window_aggregate.cu.
var DoubleBlocks = Kernel[LevelParams]{device.Kernel{Source: `#include "window_aggregate.cu"`, Name: "double_blocks"}}

// FindExtremes is find_extremes in window_aggregate.cu.
var FindExtremes = Kernel[ExtremeParams]{device.Kernel{Source: `#include "window_aggregate.cu"`, Name: "find_extremes"}}

// The values of BoundKind in window_frame.cuh.
const (
	BoundPartitionEdge = 0
	BoundByRows        = 1
	BoundByPeers       = 2
	BoundListed        = 3
)

// Units lists the sources of all the kernels above.
var Units = []string{
	`#include "aggregate_finish.cu"`,
	`#include "checksum.cu"`,
	`#include "collect.cu"`,
	`#include "concat.cu"`,
	`#include "decompress.cu"`,
	`#include "encode_nested.cu"`,
	`#include "gather.cu"`,
	`#include "group_steps.cu"`,
	`#include "join_steps.cu"`,
	`#include "nested_build.cu"`,
	`#include "offsets.cu"`,
	`#include "page_decode.cu"`,
	`#include "radix_sort32.cu"`,
	`#include "radix_sort64.cu"`,
	`#include "ranges.cu"`,
	`#include "regex_lists.cu"`,
	`#include "segmented_scan.cu"`,
	`#include "select.cu"`,
	`#include "sequence.cu"`,
	`#include "sort.cu"`,
	`#include "sort_merge.cu"`,
	`#include "split.cu"`,
	`#include "steps.cu"`,
	`#include "to_rows.cu"`,
	`#include "top_n.cu"`,
	`#include "unnest.cu"`,
	`#include "unpack.cu"`,
	`#include "window.cu"`,
	`#include "window_aggregate.cu"`,
}

// Operand is defined in status.cuh.
type Operand struct {
	Low  uint64
	High uint64
}

// Operands is defined in status.cuh.
type Operands struct {
	Each [3]Operand
}

// Status is defined in status.cuh.
type Status struct {
	InvertedRow   uint64
	ScratchNeeded uint64
	Spare         uint64
	SpareBytes    uint64
	SpareTaken    uint64
	Lock          uint64
	Site          uint64
	Operands      Operands
}

// MarkTakenParams is defined in aggregate_finish.cu.
type MarkTakenParams struct {
	Words  uint64
	Stride int
	Slots  int
	Taken  uint64
}

// Output is defined in aggregate_finish.cu.
type Output struct {
	Kind      int
	Width     int
	Values    uint64
	Validity  uint64
	Word      int
	RowsWord  int
	NullsWord int
	Limbs     int
	LimbBits  int
	IsMin     int
	Term      int
	Weight    uint64
	Size      uint64
	BaseLow   uint64
	BaseHigh  int
}

// FinishErrors is defined in aggregate_finish.cu.
type FinishErrors struct {
	TooManyRows uint64
	Overflowed  uint64
}

// FinishParams is defined in aggregate_finish.cu.
type FinishParams struct {
	Words       uint64
	Stride      int
	Slots       uint64
	Groups      int
	Outputs     uint64
	OutputCount int
	RowBits     int
	Errors      uint64
}

// CheckedPage is defined in checksum.cu.
type CheckedPage struct {
	Bytes    uint64
	Size     int
	Expected uint64
	Failed   uint64
}

// ChecksumParams is defined in checksum.cu.
type ChecksumParams struct {
	Pages uint64
}

// RowList is defined in column_view.cuh.
type RowList struct {
	Positions uint64
	First     int
	Stride    int
}

// ValidityBits is defined in unaligned.cuh.
type ValidityBits struct {
	Bitmap uint64
	Offset int
}

// ColumnView is defined in column_view.cuh.
type ColumnView struct {
	Rows     RowList
	Length   int
	Validity ValidityBits
	Held     int
	Values   uint64
	Width    int
	Bytes    uint64
	Offsets  uint64
	Failed   uint64
}

// KeptRowsParams is defined in collect.cu.
type KeptRowsParams struct {
	Rows      int
	Values    ColumnView
	Filter    ColumnView
	KeepsNull int
	Kept      uint64
}

// ListElementsParams is defined in collect.cu.
type ListElementsParams struct {
	Rows       int
	Order      RowList
	KeptBefore uint64
	Elements   uint64
}

// GroupBoundsParams is defined in collect.cu.
type GroupBoundsParams struct {
	Rows       int
	Groups     int
	Starts     RowList
	KeptBefore uint64
	Offsets    uint64
	Validity   uint64
}

// JoinPiecesParams is defined in collect.cu.
type JoinPiecesParams struct {
	Elements        int
	Values          ColumnView
	Separator       uint64
	SeparatorLength int
	Addresses       uint64
	Lengths         uint64
}

// JoinGroupsParams is defined in collect.cu.
type JoinGroupsParams struct {
	Groups       int
	Offsets      uint64
	Lengths      uint64
	PieceOffsets uint64
}

// CopyPiece is defined in concat.cu.
type CopyPiece struct {
	FirstTile int
	From      uint64
	To        uint64
	Count     int
	FromWidth int
	ToWidth   int
	Addend    int
	FromBit   int
	ToBit     int
}

// CopyPiecesParams is defined in concat.cu.
type CopyPiecesParams struct {
	Pieces     uint64
	PieceCount int
}

// CompressedBlock is defined in decompress.cu.
type CompressedBlock struct {
	From          uint64
	To            uint64
	StoredBytes   int
	Bytes         int
	FirstFragment int
	IsLz4         int
	Whole         int
	Failed        uint64
}

// Fragment is defined in decompress.cu.
type Fragment struct {
	Block int32
	Start int32
}

// DecompressParams is defined in decompress.cu.
type DecompressParams struct {
	Blocks    uint64
	Fragments uint64
	Count     int
}

// EncodedLevel is defined in encode_nested.cu.
type EncodedLevel struct {
	Offsets uint64
	Bytes   uint64
}

// EncodeParams is defined in encode_nested.cu.
type EncodeParams struct {
	Kind       int
	Sortable   int
	Validity   ValidityBits
	Values     uint64
	Width      int
	Offsets    uint64
	Children   uint64
	ChildCount int
	Rows       int
	Nan32      uint64
	Nan64      uint64
	Lengths    uint64
	OutOffsets uint64
	Out        uint64
}

// GatherColumn is defined in gather.cu.
type GatherColumn struct {
	Values      uint64
	Width       int
	Validity    ValidityBits
	Out         uint64
	OutValidity uint64
}

// GatherParams is defined in gather.cu.
type GatherParams struct {
	Rows        uint64
	Count       int
	ColumnCount int
	Columns     [GatherMaxColumns]GatherColumn
}

// GroupKey is defined in group_steps.cu.
type GroupKey struct {
	Values ColumnView
	Origin uint64
	Weight uint64
}

// GroupUpdate is defined in group_steps.cu.
type GroupUpdate struct {
	Kind      int
	Argument  ColumnView
	Operation int
	Word      int
	Plane     int
	Limbs     int
	LimbBits  int
	IsMin     int
	Base      uint64
}

// SharedWord is defined in aggregate.cuh.
type SharedWord struct {
	Operation int32
	Plane     int32
	Word      int32
}

// GroupRowsParams is defined in group_steps.cu.
type GroupRowsParams struct {
	Rows            int
	Source          RowList
	Grouping        int
	Keys            uint64
	Updates         uint64
	KeyCount        int
	UpdateCount     int
	Words           uint64
	Full            uint64
	Stride          int
	Slots           int
	Hot             int
	Planes          int
	PlaneLength     int
	Copies          int
	FirstShared     int
	SharedSlots     int
	SharedWords     uint64
	SharedWordCount int
}

// MeasureSumParams is defined in group_steps.cu.
type MeasureSumParams struct {
	Rows   int
	Values ColumnView
	Found  uint64
}

// JoinKey is defined in join_steps.cu.
type JoinKey struct {
	Given      ColumnView
	Stored     ColumnView
	Least      int
	Size       int
	NullsEqual int
}

// JoinBound is defined in join_steps.cu.
type JoinBound struct {
	Given  ColumnView
	Lower  int
	Strict int
}

// RangeIndex is defined in join_ranges.cuh.
type RangeIndex struct {
	Groups uint64
	Firsts uint64
	Least  uint64
	Rows   int
	Leaves int
}

// JoinTable is defined in join_steps.cu.
type JoinTable struct {
	Keys        uint64
	KeyCount    int
	Dense       int
	Slots       int
	FilterWords int
	Present     uint64
	Heads       uint64
	Chain       uint64
	Bounds      uint64
	BoundCount  int
	Ranges      RangeIndex
}

// MeasureBoundsParams is defined in join_steps.cu.
type MeasureBoundsParams struct {
	Rows    int
	Table   JoinTable
	Groups  uint64
	Firsts  uint64
	Seconds uint64
}

// RaiseTreeParams is defined in join_steps.cu.
type RaiseTreeParams struct {
	Least uint64
	Width int
}

// BuildJoinParams is defined in join_steps.cu.
type BuildJoinParams struct {
	Rows     int
	Source   RowList
	Table    JoinTable
	Kind     int
	Findings uint64
}

// TestJoinParams is defined in join_steps.cu.
type TestJoinParams struct {
	Rows       int
	Table      JoinTable
	KeepAbsent int
	Kept       uint64
}

// StartChainsParams is defined in join_steps.cu.
type StartChainsParams struct {
	Rows       int
	Table      JoinTable
	BuildRows  int
	Candidates uint64
}

// WalkChainsParams is defined in join_steps.cu.
type WalkChainsParams struct {
	Rows        int
	Table       JoinTable
	Candidates  uint64
	MostSteps   int
	Matches     uint64
	Marked      uint64
	Capacity    int
	PairRows    uint64
	PairMatches uint64
	Progress    uint64
}

// NoteMatchesParams is defined in join_steps.cu.
type NoteMatchesParams struct {
	Pairs       int
	PairRows    uint64
	PairMatches uint64
	Matches     uint64
	Marked      uint64
}

// InterleaveParams is defined in nested_build.cu.
type InterleaveParams struct {
	Rows      int
	Size      int
	Offsets   uint64
	Positions uint64
}

// ChooseBranchesParams is defined in nested_build.cu.
type ChooseBranchesParams struct {
	Rows      int
	Starts    ColumnView
	Positions uint64
}

// FlagListsParams is defined in nested_build.cu.
type FlagListsParams struct {
	Rows           int
	Lists          ColumnView
	FailedElements uint64
	Failed         uint64
}

// SliceListsParams is defined in nested_build.cu.
type SliceListsParams struct {
	Rows   int
	Lists  ColumnView
	Firsts ColumnView
	Lasts  ColumnView
	Bounds uint64
	Picks  uint64
}

// OffsetScan is defined in offsets.cu.
type OffsetScan struct {
	Count    int
	Progress uint64
	Offsets  uint64
	Total    uint64
}

// LengthsParams is defined in offsets.cu.
type LengthsParams struct {
	Scan    OffsetScan
	Lengths uint64
}

// PickedParams is defined in offsets.cu.
type PickedParams struct {
	Scan          OffsetScan
	Picks         uint64
	PickWidth     int
	PickValidity  ValidityBits
	SourceOffsets uint64
	Starts        uint64
}

// Target is defined in page_decode.cu.
type Target struct {
	StoredWidth int
	IsBoolean   int
	Conversion  int
	TypeWidth   int
	Least       [2]uint64
	Span        [2]uint64
	Values      uint64
	Width       int
	Lengths     uint64
	Validity    uint64
	Measured    int
}

// Findings is defined in page_decode.cu.
type Findings struct {
	Failed  uint64
	Nulls   uint64
	Highest uint64
	Lowest  uint64
}

// Page is defined in page_decode.cu.
type Page struct {
	Target        uint64
	Findings      uint64
	Body          uint64
	Levels        uint64
	BodyBytes     int
	LevelBytes    int
	Encoding      int
	LevelsKind    int
	FirstRow      int
	Count         int
	Dictionary    uint64
	Entries       int
	Scratch       uint64
	Expanded      uint64
	ExpandedBytes int
}

// DecodeParams is defined in page_decode.cu.
type DecodeParams struct {
	Pages uint64
}

// DigitStartsParams is defined in radix_sort.cuh.
type DigitStartsParams struct {
	Totals uint64
}

// DigitCountParams is defined in radix_sort.cuh.
type DigitCountParams struct {
	Keys   uint64
	Count  int
	Passes int
	Totals uint64
}

// PassParams is defined in radix_sort.cuh.
type PassParams struct {
	Keys        uint64
	Rows        uint64
	SortedKeys  uint64
	SortedRows  uint64
	Count       int
	Shift       int
	DigitStarts uint64
	Ticket      uint64
	States      uint64
}

// RangesParams is defined in ranges.cu.
type RangesParams struct {
	Count         int
	BlocksPerTile int
	Offsets       uint64
	Starts        uint64
	Source        uint64
	Out           uint64
}

// RegexListParams is defined in regex_lists.cu.
type RegexListParams struct {
	Rows      int
	Texts     ColumnView
	Regex     uint64
	Splits    int
	Counts    uint64
	Offsets   uint64
	Addresses uint64
	Lengths   uint64
	Validity  uint64
}

// Field is defined in sort_keys.cuh.
type Field struct {
	Kind           int
	Values         uint64
	Width          int
	Validity       uint64
	ValidityOffset int
	Flip           uint64
	Addend         uint64
	NullCode       uint64
	Text           uint64
	Offsets        uint64
}

// ScanParams is defined in segmented_scan.cu.
type ScanParams struct {
	Field    Field
	Term     int
	Limb     int
	Base     int
	Starts   uint64
	Count    int
	Stretch  int
	Tails    uint64
	HasStart uint64
	Scanned  uint64
}

// SelectParams is defined in select.cu.
type SelectParams struct {
	Bitmap    uint64
	Rows      int
	Progress  uint64
	Positions uint64
}

// SequenceParams is defined in sequence.cu.
type SequenceParams struct {
	Out   uint64
	Width int
	Count int
	Start uint64
	Step  uint64
}

// Fields is defined in sort_keys.cuh.
type Fields struct {
	First uint64
	Count int
}

// OrderCheckParams is defined in sort.cu.
type OrderCheckParams struct {
	Key      Fields
	Count    int
	Descends uint64
	Repeats  uint64
}

// KeyPiece is defined in sort.cu.
type KeyPiece struct {
	Field Field
	Below int
	Bits  int
}

// Chosen is defined in sort.cu.
type Chosen struct {
	Indexes        uint64
	SegmentStarts  uint64
	SegmentsBefore uint64
}

// PackParams is defined in sort.cu.
type PackParams struct {
	Pieces       uint64
	PieceCount   int
	Chosen       Chosen
	Count        int
	Rows         uint64
	Places       uint64
	Keys         uint64
	KeyWidth     int
	ChosenRows   uint64
	ChosenPlaces uint64
}

// DifferenceParams is defined in sort.cu.
type DifferenceParams struct {
	Field         uint64
	Chosen        Chosen
	Count         int
	Rows          uint64
	Depth         int
	InvertedLeast uint64
}

// StartsParams is defined in sort.cu.
type StartsParams struct {
	Keys     uint64
	KeyWidth int
	Shift    int
	Rest     Fields
	Rows     uint64
	Count    int
	Starts   uint64
}

// ShortSegmentParams is defined in sort.cu.
type ShortSegmentParams struct {
	Rest            Fields
	Rows            uint64
	Places          uint64
	Starts          uint64
	Count           int
	Order           uint64
	InLong          uint64
	LongStarts      uint64
	LongStartCounts uint64
}

// PlaceParams is defined in sort.cu.
type PlaceParams struct {
	Rows    uint64
	Indexes uint64
	Places  uint64
	Count   int
	Order   uint64
}

// MergeParams is defined in sort_merge.cu.
type MergeParams struct {
	Keys      Fields
	Rows      uint64
	Count     int
	RunLength int
	Merged    uint64
}

// SplitParams is defined in split.cu.
type SplitParams struct {
	Rows       int
	Texts      ColumnView
	Separators ColumnView
	Counts     uint64
	Offsets    uint64
	Addresses  uint64
	Lengths    uint64
}

// ColumnOut is defined in column_view.cuh.
type ColumnOut struct {
	Values   uint64
	Width    int
	Offsets  uint64
	Validity uint64
	Truths   uint64
	Failed   uint64
}

// CopyColumnParams is defined in steps.cu.
type CopyColumnParams struct {
	Rows int
	Kind int
	From ColumnView
	To   ColumnOut
}

// LookUpParams is defined in steps.cu.
type LookUpParams struct {
	Rows          int
	Column        ColumnView
	Entries       int
	Nulls         uint64
	Failed        uint64
	NullForNull   int
	GivesBooleans int
	Booleans      uint64
	Truths        uint64
	To            ColumnOut
}

// FindFailureParams is defined in steps.cu.
type FindFailureParams struct {
	Rows     int
	Failed   uint64
	Source   RowList
	Inverted uint64
}

// MarkRowsParams is defined in steps.cu.
type MarkRowsParams struct {
	Rows   int
	Source RowList
	Bitmap uint64
}

// ScatterPicksParams is defined in steps.cu.
type ScatterPicksParams struct {
	Rows     int
	Source   RowList
	Picked   uint64
	BySource uint64
}

// PartOfKeysParams is defined in steps.cu.
type PartOfKeysParams struct {
	Rows     int
	Source   RowList
	Keys     uint64
	KeyCount int
	Parts    int
	Numbers  uint64
}

// RowColumn is defined in to_rows.cu.
type RowColumn struct {
	Kind        int
	Validity    ValidityBits
	Values      uint64
	StoredWidth int
	Offsets     uint64
	Bytes       uint64
	FieldOffset int
	FieldWidth  int
	NthField    int
}

// ToRowsParams is defined in to_rows.cu.
type ToRowsParams struct {
	Columns     uint64
	ColumnCount int
	Rows        int
	FixedSize   int
	Nan32       uint64
	Nan64       uint64
	HasStrings  int
	Offsets     uint64
	Out         uint64
}

// SizeParams is defined in to_rows.cu.
type SizeParams struct {
	Columns     uint64
	ColumnCount int
	Rows        int
	FixedSize   int
	MaxSize     uint64
	Sizes       uint64
	Excessive   uint64
}

// SampleParams is defined in top_n.cu.
type SampleParams struct {
	Rows   uint64
	Count  int
	Size   int
	Sample uint64
}

// PivotParams is defined in top_n.cu.
type PivotParams struct {
	Keys  Fields
	Rows  uint64
	Count int
	Pivot uint64
	Kept  uint64
}

// List is defined in unnest.cu.
type List struct {
	Offsets  uint64
	Validity ValidityBits
}

// LongestParams is defined in unnest.cu.
type LongestParams struct {
	List    List
	Rows    int
	Longest uint64
}

// ElementParams is defined in unnest.cu.
type ElementParams struct {
	List     List
	Count    int
	Parents  uint64
	FirstOut uint64
	Elements uint64
}

// PackedChunk is defined in unpack.cu.
type PackedChunk struct {
	Stored    uint64
	FirstTask int
	Tiles     int
	Values    uint64
	Offsets   uint64
	Validity  uint64
	Width     int
	FirstRow  int
	FirstByte int
	Entries   int
	Codes     uint64
	Failed    uint64
}

// UnpackParams is defined in unpack.cu.
type UnpackParams struct {
	Chunks uint64
	Count  int
	Tasks  int
}

// CountMarksParams is defined in window.cu.
type CountMarksParams struct {
	Bitmap uint64
	Words  int
	Counts uint64
}

// MarkValuesParams is defined in window.cu.
type MarkValuesParams struct {
	Validity       uint64
	ValidityOffset int
	Count          int
	Bitmap         uint64
}

// InvertParams is defined in window.cu.
type InvertParams struct {
	Order  uint64
	Count  int
	Places uint64
}

// Marks is defined in window_frame.cuh.
type Marks struct {
	Bitmap     uint64
	BeforeWord uint64
	Positions  uint64
	Count      int
}

// Bound is defined in window_frame.cuh.
type Bound struct {
	Kind   int
	Offset int
	Listed uint64
}

// Frames is defined in window_frame.cuh.
type Frames struct {
	Count      int
	Partitions Marks
	Peers      Marks
	Start      Bound
	End        Bound
}

// RangeBoundParams is defined in window.cu.
type RangeBoundParams struct {
	Frames Frames
	Keys   Fields
	IsEnd  int
	Listed uint64
}

// RankParams is defined in window.cu.
type RankParams struct {
	Frames    Frames
	RowNumber uint64
	Rank      uint64
	DenseRank uint64
}

// CountParams is defined in window.cu.
type CountParams struct {
	Frames Frames
	Values Marks
	Counts uint64
}

// PickParams is defined in window.cu.
type PickParams struct {
	Frames               Frames
	Values               Marks
	Pick                 int
	Numbers              uint64
	NumberWidth          int
	NumberValidity       uint64
	NumberValidityOffset int
	Constant             int
	Order                uint64
	HasDefaults          int
	Picked               uint64
}

// MeasureParams is defined in window_aggregate.cu.
type MeasureParams struct {
	Field Field
	Count int
	Found uint64
}

// Result is defined in window_aggregate.cu.
type Result struct {
	Values   uint64
	Width    int
	Validity uint64
}

// SumParams is defined in window_aggregate.cu.
type SumParams struct {
	Frames      Frames
	Values      Marks
	Running     uint64
	Limbs       int
	Base        int
	HasSpecials int
	Term        int
	LimitLow    uint64
	LimitHigh   int
	Overflowed  uint64
	Result      Result
}

// RangeMaxima is defined in window_aggregate.cu.
type RangeMaxima struct {
	FromStart uint64
	ToEnd     uint64
	OfBlocks  uint64
	Blocks    int
}

// BlockParams is defined in window_aggregate.cu.
type BlockParams struct {
	Field  Field
	Count  int
	Maxima RangeMaxima
}

// LevelParams is defined in window_aggregate.cu.
type LevelParams struct {
	Below  uint64
	Blocks int
	Span   int
}

// ExtremeParams is defined in window_aggregate.cu.
type ExtremeParams struct {
	Frames Frames
	Field  Field
	Maxima RangeMaxima
	Ranked uint64
	Result Result
}

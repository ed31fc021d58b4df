package function

// The functions of lists and structs.
var (
	ListValue     = declare("list_value", SeesNull|Builds, "[a, b, ...], of the list's element type")
	ListExtract   = declare("list_extract", Probes|Extracts, "list[n] for a BIGINT n, from 1, or from the end if negative; NULL outside the list")
	ListLength    = declare("list_length", 0, "The number of elements, as a BIGINT").within(0, addressSpace)
	ListContains  = declare("list_contains", Probes|Slow, "Whether the list has that element")
	ListSlice     = declare("list_slice", Builds|Probes, "list[from:to], for BIGINT bounds")
	ListConcat    = declare("list_concat", CPUOnly|SeesNull, "Lists of one type, one after another")
	ListRange     = declare("list_range", CPUOnly|Fails, "[start, start + step, ...] with count elements, or none if count is negative", "bigint bigint bigint -> bigint[]")
	ListMoments   = declare("list_moments", CPUOnly|Fails, "The TIMESTAMPs from a start to a stop by an INTERVAL; a BOOLEAN says whether the stop is included, and a name gives the zone of its days")
	ListPosition  = declare("list_position", SeesNull|Probes|Slow, "Where the element, which may be NULL, first occurs, as a BIGINT from 1; or NULL")
	ListSort      = declare("list_sort", CPUOnly, "The list in order; two BOOLEANs say whether it descends and whether NULLs come first")
	ListMin       = declare("list_min", CPUOnly, "The first of the least elements that are not NULL")
	ListMax       = declare("list_max", CPUOnly, "Likewise, of the greatest")
	ListReverse   = declare("list_reverse", CPUOnly, "The list backwards")
	ListIntersect = declare("list_intersect", CPUOnly, "The first occurrence of each value, but NULL, that a second list of the type has too")
	ListSum       = declare("list_sum", CPUOnly|Overflows, "As the aggregate sum, of elements that have the result's type")
	ListSumError  = declare("list_sum_error", CPUOnly, "As the aggregate sum_error, of DOUBLE elements")
	ListCounts    = declare("list_counts", CPUOnly, "A STRUCT(key, value) of each value but NULL and how often it occurs, in order of first occurrence")
	Flatten       = declare("flatten", CPUOnly, "The elements of each list in a list")
	ListJoin      = declare("list_join", Slow, "The elements that are not NULL, with a separator between them", "varchar[] varchar -> varchar")
	StructPack    = declare("struct_pack", SeesNull|Builds, "A struct of the arguments; the result type names the fields")
	StructExtract = declare("struct_extract", Extracts, "The field at a constant INTEGER position, from 0")
)

// The functions that have a Body, which package expr describes. They give NULL for a NULL list.
var (
	ListTransform = declare("list_transform", CPUOnly|SeesNull|Slow, "The body's value for each element")
	ListFilter    = declare("list_filter", CPUOnly|SeesNull|Slow, "The elements for which the body is TRUE")
	ListReduce    = declare("list_reduce", CPUOnly|SeesNull|Slow, "The second operand, replaced by the body's value for each element in turn")
)

// The functions of maps.
var (
	MapFromEntries = declare("map_from_entries", CPUOnly|Fails, "A list of STRUCT(key, value) as a MAP; it fails if a key is NULL or repeated")
	Retype         = declare("retype", CPUOnly|Total, "A MAP as the list of its entries, or such a list as a MAP with no check")
)

// The functions of two lists of FLOAT, or two of DOUBLE. They give a DOUBLE, and fail on a NULL element or unequal lengths.
var (
	ListInnerProduct    = declare("list_inner_product", CPUOnly|Fails|Slow, "The sum of the products of the elements")
	ListSquaredDistance = declare("list_squared_distance", CPUOnly|Fails|Slow, "The sum of the squares of their differences")
)

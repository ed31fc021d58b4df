package function

const onJSON = CPUOnly | Slow

// The functions of JSON. A path is as jsondoc.ParsePath reads it, and only json_extract_all takes one with a wildcard.
// Where a path leads to nothing the result is NULL.
var (
	JSONExtract       = declare("json_extract", Slow|Fails, "The value at a path", "json varchar -> json")
	JSONExtractString = declare("json_extract_string", Slow|Fails, "Likewise as text: a string without its quotes, and NULL for null", "json varchar -> varchar")
	JSONExtractAll    = declare("json_extract_all", onJSON|Fails, "All the values that a path leads to", "json varchar -> json[]")
	JSONType          = declare("json_type", Slow|Fails, "The name of the value's type", "json varchar -> varchar")
	JSONKeys          = declare("json_keys", onJSON|Fails, "An object's keys, or none", "json varchar -> varchar[]")
	JSONArrayLength   = declare("json_array_length", Slow|Fails, "An array's length, or 0", "json varchar -> bigint")
	JSONNodes         = declare("json_nodes", onJSON|Fails, "jsondoc.Walk of a JSON, a path and a BOOLEAN, as a list of STRUCT(key, value, id, parent, fullkey, path, rowid)")
	JSONContains      = declare("json_contains", onJSON, "Whether the first document, or any value in it, has all that the second has", "json json -> boolean")
	JSONStructure     = declare("json_structure", onJSON, "The document's shape, with a type's name for each scalar", "json -> json")

	JSONTransform       = declare("json_transform", onJSON, "A JSON as the result's type, with NULL for each part that does not convert")
	JSONTransformStrict = declare("json_transform_strict", onJSON|Fails, "Likewise, but such a part fails, and so does a missing key")

	JSONQuote      = declare("json_quote", onJSON, "The text as a string", "varchar -> json")
	JSONCompact    = declare("json", onJSON, "The document without spaces", "json -> json")
	JSONPretty     = declare("json_pretty", onJSON, "The document on indented lines", "json -> varchar")
	JSONNormalize  = declare("json_normalize", onJSON, "The document with each object's keys in order", "json -> json")
	JSONStripNulls = declare("json_strip_nulls", onJSON, "The document without the keys whose values are null", "json -> json")

	JSONSet     = declare("json_set", onJSON|Fails, "The document with a value at a path", "json varchar json -> json")
	JSONInsert  = declare("json_insert", onJSON|Fails, "Likewise, only if there is none there", "json varchar json -> json")
	JSONReplace = declare("json_replace", onJSON|Fails, "Likewise, only if there is one there", "json varchar json -> json")
	JSONRemove  = declare("json_remove", onJSON|Fails, "The document without the value at a path", "json varchar -> json")

	JSONMergePatch     = declare("json_merge_patch", onJSON, "The document with merge patches applied, in which null removes a key", "json json -> json")
	JSONDeepMerge      = declare("json_deep_merge", onJSON, "Likewise, but null leaves a key as it is", "json json -> json")
	JSONMergePatchDiff = declare("json_merge_patch_diff", onJSON, "The merge patch that turns the first document into the second", "json json -> json")
)

package function

// The functions that make UUIDs.
var (
	UUIDv4 = declare("uuid", Volatile|CPUOnly|NeverNull, "A random UUID", "-> uuid")
	UUIDv7 = declare("uuidv7", Volatile|CPUOnly|NeverNull, "A random UUID that starts with the time in milliseconds", "-> uuid")
)

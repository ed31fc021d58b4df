package types

import (
	"slices"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/zone"
)

// IsTimestamp reports the timestamps, of either precision and with or without a time zone.
func (t Type) IsTimestamp() bool { return descriptors[t.ID].class&timestamp != 0 }

// IsMoment reports DATE and the timestamps.
func (t Type) IsMoment() bool { return descriptors[t.ID].class&(date|timestamp) != 0 }

// IsTime reports TIME and TIME_NS.
func (t Type) IsTime() bool { return descriptors[t.ID].class&clock != 0 }

// IsTemporal reports the moments and the times.
func (t Type) IsTemporal() bool { return descriptors[t.ID].class&(date|clock|timestamp) != 0 }

// IsNanos reports the times and timestamps that count nanoseconds.
func (t Type) IsNanos() bool { return descriptors[t.ID].class&nanos != 0 }

// IsZoned reports the timestamps with a time zone, which are instants.
func (t Type) IsZoned() bool { return descriptors[t.ID].class&zoned != 0 }

// TicksPerDay is how much a temporal type's stored integer grows in a day.
func (t Type) TicksPerDay() int64 {
	switch {
	case t.ID == DateID:
		return 1
	case t.IsNanos():
		return 1000 * MicrosPerDay
	}
	return MicrosPerDay
}

// InMicros is the like type that counts microseconds, if t counts nanoseconds, and otherwise t.
func (t Type) InMicros() Type {
	if t.IsNanos() {
		t.ID-- // each follows its counterpart
	}
	return t
}

// InNanos is the like type that counts nanoseconds, if t counts microseconds, and otherwise t.
func (t Type) InNanos() Type {
	if (t.IsTimestamp() || t.IsTime()) && !t.IsNanos() {
		return Type{ID: t.ID + 1}
	}
	return t
}

// CommonTemporal is the type in which two moments, or two times, mix. It has a time zone or nanoseconds if either has.
func CommonTemporal(a, b Type) (common Type, found bool) {
	if common = a; a.ID < b.ID {
		common = b
	}
	if common.Precision = 0; a.IsNanos() || b.IsNanos() {
		common = common.InNanos()
	}
	return common, a.IsMoment() && b.IsMoment() || a.IsTime() && b.IsTime()
}

// HoldsZoned reports whether the type, or any part of it, has a time zone.
func (t Type) HoldsZoned() bool {
	return t.IsZoned() || slices.ContainsFunc(t.Fields, func(field Field) bool { return field.Type.HoldsZoned() })
}

// ShownIn is the type with a zone in which its instants, at any depth, are written and read as text, and handed to Go and
// Arrow. It is for the edges of the engine: Equal ignores the zone, and the types in a plan or a table have none.
func (t Type) ShownIn(z *zone.Zone) Type {
	if t.IsZoned() {
		if t.detail = nil; z != nil {
			t.detail = &detail{zone: z}
		}
	} else if t.HoldsZoned() {
		t.Fields = ShownIn(t.Fields, z)
	}
	return t
}

// ShownIn applies the method of that name to a copy of the fields.
func ShownIn(fields []Field, z *zone.Zone) []Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Type = fields[i].Type.ShownIn(z)
	}
	return fields
}

// Zone is the one that ShownIn gave a timestamp with a time zone. It is nil for UTC.
func (t Type) Zone() *zone.Zone {
	if t.detail == nil {
		return nil
	}
	return t.detail.zone
}

// WithZone is the timestamp of t's precision, with a time zone or without.
func (t Type) WithZone(zoned bool) Type {
	result := Timestamp
	if zoned {
		result = TimestampTZ
	}
	if t.IsNanos() {
		return result.InNanos()
	}
	return result
}

// DroppedDigits is how many of a microsecond count's last digits are zero in TimestampS and TimestampMS, and otherwise 0.
func (t Type) DroppedDigits() int {
	if t.ID != TimestampID || t.Precision == 0 {
		return 0
	}
	return 7 - int(t.Precision)
}

// Rounded is a timestamp without the digits that the type drops, with halves away from 1970. It reports whether that is
// in range.
func (t Type) Rounded(micros int64) (int64, bool) {
	if t.DroppedDigits() == 0 {
		return micros, true
	}
	unit := int128.Pow10(t.DroppedDigits()).Int64()
	rest := micros % unit
	rounded := micros - rest + 2*rest/unit*unit
	return rounded, rounded^micros >= 0 || rounded == 0
}

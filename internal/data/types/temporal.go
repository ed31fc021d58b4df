package types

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
		t.ID++
	}
	return t
}

// CommonTemporal is the type in which two moments, or two times, mix. It has a time zone or nanoseconds if either has.
func CommonTemporal(a, b Type) (common Type, found bool) {
	if common = a; a.ID < b.ID {
		common = b
	}
	if a.IsNanos() || b.IsNanos() {
		common = common.InNanos()
	}
	return common, a.IsMoment() && b.IsMoment() || a.IsTime() && b.IsTime()
}

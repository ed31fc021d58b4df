package function

const (
	dateField     = "date -> bigint"
	timeField     = "time -> bigint"
	intervalField = "interval -> bigint"
)

// The functions of dates and times. The binder casts a timestamp to DATE or TIME before it takes a field,
// and a TIMESTAMPTZ to the wall clock. It builds the rest of date_trunc and date_diff from these and from relabel.
var (
	Year             = declare("year", Total, "The year", dateField, intervalField)
	Month            = declare("month", Total, "The month, from 1", dateField, intervalField).within(1, 12)
	Day              = declare("day", Total, "The day of the month", dateField, intervalField).within(1, 31)
	DayOfWeek        = declare("dayofweek", Total, "The day of the week, with Sunday as 0", dateField).within(0, 6)
	DayOfYear        = declare("dayofyear", Total, "The day of the year, from 1", dateField).within(1, 366)
	Week             = declare("week", Total, "The ISO week", dateField).within(1, 53)
	ISOYear          = declare("isoyear", Total, "The year of the ISO week", dateField)
	Hour             = declare("hour", Total, "The hour", timeField, intervalField).within(0, 24)
	Minute           = declare("minute", Total, "The minute", timeField, intervalField).within(0, 59)
	Second           = declare("second", Total, "The whole second", timeField, intervalField).within(0, 59)
	Microsecond      = declare("microsecond", Total, "The microseconds within the minute", timeField, intervalField).within(0, 59_999_999)
	Epoch            = declare("epoch", 0, "The seconds since 1970, or in an interval", "timestamp -> double", "interval -> double")
	MakeDate         = declare("make_date", Fails, "The date of a year, month and day", "bigint bigint bigint -> date")
	MakeTime         = declare("make_time", Fails, "The time of an hour, minute and second", "bigint bigint double -> time")
	MakeInterval     = declare("make_interval", 0, "The interval of months, days and microseconds", "integer integer bigint -> interval")
	AddDays          = declare("add_days", Fails|Total|NamedInPlans, "date + n", "date integer -> date").infix("+")
	AddInterval      = declare("add_interval", Fails|Total|NamedInPlans, "t + interval", "timestamp interval -> timestamp", "time interval -> time").infix("+")
	TimeBetween      = declare("time_between", Fails|NamedInPlans, "a - b, in days and microseconds", "timestamp timestamp -> interval").infix("-")
	MultiplyInterval = declare("multiply_interval", Fails|NamedInPlans, "interval * n", "interval bigint -> interval").infix("*")
	DivideInterval   = declare("divide_interval", Fails|NamedInPlans, "interval / n", "interval bigint -> interval").infix("/")
	InZone           = declare("in_zone", Fails|Total, "A cast that takes the wall clock, or text with no zone, to be in a named zone",
		"timestamp varchar -> timestamptz", "timestamptz varchar -> timestamp", "varchar varchar -> timestamptz", "timestamptz varchar -> varchar",
		"timestamp_ns varchar -> timestamptz_ns", "timestamptz_ns varchar -> timestamp_ns", "varchar varchar -> timestamptz_ns", "timestamptz_ns varchar -> varchar")
	AddInZone    = declare("add_in_zone", Fails|Total, "instant + interval, whose months and days are those of a named zone", "timestamptz interval varchar -> timestamptz")
	NestedInZone = declare("nested_in_zone", CPUOnly|Fails, "Likewise, in a constant zone and within a list, a struct or JSON; a third argument says whether it is a TRY_CAST")
	Strftime     = declare("strftime", Fails|Slow, "Formats a timestamp, or an instant in a named zone", "timestamp varchar -> varchar", "timestamp_ns varchar -> varchar",
		"timestamptz varchar varchar -> varchar", "timestamptz_ns varchar varchar -> varchar")
	Strptime    = declare("strptime", Fails|Slow, "Parses a timestamp", "varchar varchar -> timestamp", "varchar varchar -> timestamp_ns")
	TryStrptime = declare("try_strptime", Fails|Slow, "Parses a timestamp, or gives NULL", "varchar varchar -> timestamp", "varchar varchar -> timestamp_ns")
)

package function

const (
	dateField     = "date -> bigint"
	timeField     = "time -> bigint"
	intervalField = "interval -> bigint"
)

// The binder casts a timestamp to DATE or TIME before it takes a field, and a TIMESTAMPTZ to
// TIMESTAMP. It builds the rest of date_trunc and date_diff from these and from relabel.
var timeFunctions = []*Function{
	declare("year", 0, "The year", dateField, intervalField),
	declare("month", 0, "The month, from 1", dateField, intervalField),
	declare("day", 0, "The day of the month", dateField, intervalField),
	declare("dayofweek", 0, "The day of the week, with Sunday as 0", dateField),
	declare("dayofyear", 0, "The day of the year, from 1", dateField),
	declare("week", 0, "The ISO week", dateField),
	declare("isoyear", 0, "The year of the ISO week", dateField),
	declare("hour", 0, "The hour", timeField, intervalField),
	declare("minute", 0, "The minute", timeField, intervalField),
	declare("second", 0, "The whole second", timeField, intervalField),
	declare("microsecond", 0, "The microseconds within the minute", timeField, intervalField),
	declare("epoch", 0, "The seconds since 1970, or in an interval", "timestamp -> double", "interval -> double"),
	declare("make_date", Fails, "The date of a year, month and day", "bigint bigint bigint -> date"),
	declare("make_time", Fails, "The time of an hour, minute and second", "bigint bigint double -> time"),
	declare("make_interval", 0, "The interval of months, days and microseconds", "integer integer bigint -> interval"),
	declare("add_days", Fails, "date + n", "date integer -> date"),
	declare("add_interval", Fails, "t + interval", "timestamp interval -> timestamp", "time interval -> time"),
	declare("time_between", Fails, "a - b, in days and microseconds", "timestamp timestamp -> interval"),
	declare("multiply_interval", Fails, "interval * n", "interval bigint -> interval"),
	declare("divide_interval", Fails, "interval / n", "interval bigint -> interval"),
	declare("strftime", CPUOnly|Fails, "Formats a timestamp", "timestamp varchar -> varchar"),
	declare("strptime", CPUOnly|Fails, "Parses a timestamp", "varchar varchar -> timestamp"),
	declare("try_strptime", CPUOnly|Fails, "Parses a timestamp, or gives NULL", "varchar varchar -> timestamp"),
}

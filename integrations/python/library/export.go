package main

/*
#include <stdint.h>
#include <unistd.h>

struct ArrowArray {
	int64_t length, null_count, offset, n_buffers, n_children;
	void *buffers, *children, *dictionary;
	void (*release)(struct ArrowArray *);
	uintptr_t private_data;
};

extern void gsql_return(uintptr_t loan);

static pid_t lender;

// A forked child inherits records, and releases them, but lacks the threads that any call into Go may wait for.
static void release_loan(struct ArrowArray *array) {
	if (getpid() == lender) gsql_return(array->private_data);
	array->release = NULL;
}

static void set_lender(void) { lender = getpid(); }

static void lend(struct ArrowArray *array, uintptr_t loan) {
	array->release = release_loan;
	array->private_data = loan;
}
*/
import "C"

import (
	"runtime"
	"runtime/cgo"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/cdata"
)

func init() { C.set_lender() }

// loan is a record that Python holds.
type loan struct {
	exported *cdata.CArrowArray
	pins     runtime.Pinner // small buffers lie on the Go heap
}

// exportRecord shares a record's buffers. Its reader must release it whole, as pyarrow does.
func exportRecord(record arrow.RecordBatch, to *cdata.CArrowArray) {
	lent := &loan{exported: new(cdata.CArrowArray)}
	for _, column := range record.Columns() {
		lent.pin(column.Data())
	}
	cdata.ExportArrowRecordBatch(record, lent.exported, nil)
	*to = *lent.exported
	C.lend((*C.struct_ArrowArray)(unsafe.Pointer(to)), C.uintptr_t(cgo.NewHandle(lent)))
}

func (l *loan) pin(data arrow.ArrayData) {
	for _, buffer := range data.Buffers() {
		if buffer != nil && buffer.Len() > 0 {
			l.pins.Pin(&buffer.Bytes()[0])
		}
	}
	for _, child := range data.Children() {
		l.pin(child)
	}
	if data.DataType().ID() == arrow.DICTIONARY {
		l.pin(data.Dictionary())
	}
}

func returnLoan(handle cgo.Handle) {
	lent := handle.Value().(*loan)
	handle.Delete()
	cdata.ReleaseCArrowArray(lent.exported)
	lent.pins.Unpin()
}

// Library is the engine as a C shared library, for the Python package alone.
//
// Objects go by numbers that the caller picks, so that it can always close one, wherever an interrupt strikes. Requests and
// replies are JSON, and data is in Arrow's C interface. Statements run on goroutines, and the caller polls: so it can
// handle signals, and the library never calls into Python.
package main

// #include <stdint.h>
// #include <stdlib.h>
import "C"

import (
	"encoding/json"
	"errors"
	"io"
	"runtime/cgo"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/remote"
)

func main() {}

// request has the fields of all operations.
type request struct {
	Do     string
	Object int64 // that it makes, or acts on
	Parent int64 // a connection's engine, or a statement's connection

	Database string
	ReadOnly bool
	Settings map[string]string
	NVRTC    string

	SQL   string
	Names []string // of the arguments, if they have them

	Rows    int64 // how many to have ready; negative for all
	Records int   // how many to take
}

var objects sync.Map // of io.Closer

// gsql_call does one request, which may have Arrow data to take or to fill in. The reply goes to gsql_free.
//
//export gsql_call
func gsql_call(encoded *C.char, data unsafe.Pointer) *C.char {
	result, err := serve(C.GoString(encoded), data)
	if err != nil {
		result = struct{ Error *gsql.Error }{describe(err)}
	}
	reply, _ := json.Marshal(result) // it holds only numbers and text
	return C.CString(string(reply))
}

//export gsql_free
func gsql_free(reply *C.char) { C.free(unsafe.Pointer(reply)) }

//export gsql_return
func gsql_return(loan C.uintptr_t) { returnLoan(cgo.Handle(loan)) }

func serve(encoded string, data unsafe.Pointer) (_ any, err error) {
	defer sqlerr.Recover(&err)
	var r request
	if err := json.Unmarshal([]byte(encoded), &r); err != nil {
		return nil, err
	}
	parent, _ := objects.Load(r.Parent)
	object, _ := objects.Load(r.Object)
	database, _ := parent.(*gsql.Engine)
	connection, _ := parent.(*gsql.Conn)
	running, _ := object.(*statement)
	switch {
	case r.Do == "open":
		return nil, r.keep(gsql.Open(r.options()...))
	case r.Do == "connect" && database != nil:
		return nil, r.keep(database.Connect())
	case r.Do == "in transaction" && connection != nil:
		return connection.InTransaction(), nil
	case r.Do == "start" && connection != nil:
		return nil, r.keep(start(connection, r.SQL, r.Names, (*cdata.CArrowArrayStream)(data)))
	case r.Do == "wait" && running != nil:
		return running.wait(r.Rows), nil
	case r.Do == "offer" && running != nil:
		return nil, running.offer((*cdata.CArrowArrayStream)(data))
	case r.Do == "schema" && running != nil:
		return running.describe((*cdata.CArrowSchema)(data)), nil
	case r.Do == "take" && running != nil:
		return nil, running.take(unsafe.Slice((*cdata.CArrowArray)(data), r.Records))
	case r.Do == "cancel":
		if running != nil {
			running.cancel()
		}
		return nil, nil
	case r.Do == "close":
		if object, found := objects.LoadAndDelete(r.Object); found {
			return nil, object.(io.Closer).Close()
		}
		return nil, nil
	}
	return nil, errClosed
}

var errClosed = &gsql.Error{Kind: "closed", Message: "the connection or its result has been closed"}

func (r *request) keep(made io.Closer, err error) error {
	if err == nil {
		objects.Store(r.Object, made)
	}
	return err
}

func (r *request) options() []gsql.Option {
	options := []gsql.Option{gsql.WithDatabase(r.Database), gsql.WithNVRTC(r.NVRTC), remote.Enable()}
	if r.ReadOnly {
		options = append(options, gsql.WithReadOnly())
	}
	for name, value := range r.Settings {
		options = append(options, gsql.WithSetting(name, value))
	}
	return options
}

func describe(err error) *gsql.Error {
	if public, ok := errors.AsType[*gsql.Error](err); ok {
		return public
	}
	if inner, ok := errors.AsType[*sqlerr.Error](err); ok {
		return &gsql.Error{Kind: gsql.Kind(inner.Kind), Message: err.Error(), Hint: inner.Hint}
	}
	return &gsql.Error{Kind: gsql.KindInternal, Message: err.Error()}
}

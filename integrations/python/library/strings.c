#include <stdint.h>
#include <string.h>

// These are of Python's stable interface. They come as pointers, so that the library links to no Python.
typedef const char *(*as_utf8_function)(void *object, intptr_t *size);
typedef void (*clear_error_function)(void);

// gsql_pack_strings lays Python's strings end to end, as Arrow does, and flags each object that is no string.
// It returns the bytes that they need, and has copied them all only if that is within capacity. The caller holds the GIL.
int64_t gsql_pack_strings(void **objects, int64_t count, int64_t *offsets, uint8_t *is_other, char *data, int64_t capacity,
                          void *none, as_utf8_function as_utf8, clear_error_function clear_error) {
  int64_t end = 0;
  offsets[0] = 0;
  for (int64_t i = 0; i < count; i++) {
    intptr_t size = 0;
    const char *text = objects[i] == none ? NULL : as_utf8(objects[i], &size);
    is_other[i] = text == NULL;
    if (text == NULL) {
      clear_error();
    } else if ((end += size) <= capacity) {
      memcpy(data + end - size, text, size);
    }
    offsets[i + 1] = end;
  }
  return end;
}

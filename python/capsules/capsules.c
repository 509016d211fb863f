#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#include "capsules.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

// The binary interface of DLPack 1.0.
enum { DEVICE_CPU = 1, DEVICE_CUDA = 2, TYPE_UNSIGNED = 1, TYPE_FLOAT = 2 };

typedef struct tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t dimensions;
    uint8_t type, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} tensor;

typedef struct lent_array {
    union {
        struct {
            tensor tensor;
            void *context;
            void (*deleter)(void *);
        } plain;
        struct {
            uint32_t major, minor;
            void *context;
            void (*deleter)(void *);
            uint64_t flags;
            tensor tensor;
        } versioned;
    } managed; // It comes first, so the deleter's argument also points to the lent_array.
    wake_array array;
} lent_array;

static void give_back(void *self) {
    wake_memory_release(((lent_array *)self)->array.memory);
    free(self);
}

void *capsule_tensor(const wake_array *array, bool versioned) {
    lent_array *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->array = *array;
    wake_memory_retain(array->memory);
    const tensor described = {.data = array->data,
                              .device_type = array->gpu < 0 ? DEVICE_CPU : DEVICE_CUDA,
                              .device_id = array->gpu < 0 ? 0 : array->gpu,
                              .dimensions = array->dimensions,
                              .type = array->bytes ? TYPE_UNSIGNED : TYPE_FLOAT,
                              .bits = array->bytes ? 8 : 32,
                              .lanes = 1,
                              .shape = made->array.shape,
                              .strides = made->array.strides};
    if (versioned) {
        made->managed.versioned.major = 1;
        made->managed.versioned.deleter = give_back;
        made->managed.versioned.tensor = described;
    } else {
        made->managed.plain.deleter = give_back;
        made->managed.plain.tensor = described;
    }
    return made;
}

const char *capsule_name(bool versioned) {
    return versioned ? "dltensor_versioned" : "dltensor";
}

// Frees an unconsumed tensor. A consumer renames the capsule, and calls the deleter itself.
void capsule_destroy(void *capsule) {
    for (int versioned = 0; versioned < 2; versioned++)
        if (PyCapsule_IsValid(capsule, capsule_name(versioned)))
            give_back(PyCapsule_GetPointer(capsule, capsule_name(versioned)));
}

static bool sigint_has_default_handler(void) {
    PyObject *signals = PyImport_AddModule("_signal");
    PyObject *usual = signals ? PyObject_GetAttrString(signals, "default_int_handler") : NULL;
    PyObject *handler = usual ? PyObject_CallMethod(signals, "getsignal", "i", SIGINT) : NULL;
    const bool same = handler && handler == usual;
    Py_XDECREF(handler);
    Py_XDECREF(usual);
    PyErr_Clear();
    return same;
}

bool ctrl_c_was_pressed(void *unused) {
    (void)unused;
    // Taking the GIL can mean a wait for another thread, so it is done 8 times a second at most.
    static _Thread_local int64_t last_turn;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t turn = now.tv_sec * 8 + now.tv_nsec / 125000000;
    if (turn == last_turn)
        return false;
    last_turn = turn;
    const PyGILState_STATE held = PyGILState_Ensure();
    const bool pressed = sigint_has_default_handler() && PyOS_InterruptOccurred();
    PyGILState_Release(held);
    return pressed;
}

/* A stand-in for cl_khr_gl_sharing on a driver that lacks it, for LD_PRELOAD. It serves one OpenGL
 * buffer, whose bytes it moves to an ordinary OpenCL buffer at an acquire and back at a release, so
 * work outside those two is lost. TEST_SHARING_FAILS names a function that is to fail. */
#define CL_TARGET_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static cl_context sharing_context;
static cl_mem twin;
static GLuint original;
static GLint size;
static bool acquired;

static bool fails(const char *function) {
    const char *named = getenv("TEST_SHARING_FAILS");
    return named && !strcmp(named, function);
}

static cl_context_properties property(const cl_context_properties *list,
                                      cl_context_properties key) {
    for (; list && *list; list += 2) {
        if (*list == key) return list[1];
    }
    return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *state,
                           cl_int *error) {
    __typeof__(clCreateContext) *real = dlsym(RTLD_NEXT, __func__);
    cl_context_properties gl = property(properties, CL_GL_CONTEXT_KHR);
    cl_context_properties display = property(properties, CL_EGL_DISPLAY_KHR);

    if (!gl) return real(properties, count, devices, notify, state, error);
    *error = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
    if (fails(__func__) || gl != (cl_context_properties)eglGetCurrentContext() ||
        display != (cl_context_properties)eglGetCurrentDisplay())
        return NULL;
    sharing_context = real(NULL, count, devices, notify, state, error);
    return sharing_context;
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer,
                            cl_int *error) {
    *error = context == sharing_context ? CL_INVALID_GL_OBJECT : CL_INVALID_CONTEXT;
    if (fails(__func__) || context != sharing_context || !glIsBuffer(buffer)) return NULL;
    original = buffer;
    glBindBuffer(GL_COPY_WRITE_BUFFER, original);
    glGetBufferParameteriv(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    twin = clCreateBuffer(context, flags, (size_t)size, NULL, error);
    return twin;
}

static cl_int move(cl_command_queue queue, cl_uint count, const cl_mem *objects, bool acquire) {
    if (count != 1 || *objects != twin || acquired == acquire) return CL_INVALID_GL_OBJECT;
    glBindBuffer(GL_COPY_WRITE_BUFFER, original);
    void *bytes = glMapBuffer(GL_COPY_WRITE_BUFFER, GL_READ_WRITE);
    cl_int error = acquire
                       ? clEnqueueWriteBuffer(queue, twin, CL_TRUE, 0, size, bytes, 0, NULL, NULL)
                       : clEnqueueReadBuffer(queue, twin, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    glUnmapBuffer(GL_COPY_WRITE_BUFFER);
    acquired = acquire;
    return error;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event) {
    if (fails(__func__) || wait_count || waits || event) return CL_INVALID_OPERATION;
    return move(queue, count, objects, true);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event) {
    if (fails(__func__) || wait_count || waits || event) return CL_INVALID_OPERATION;
    return move(queue, count, objects, false);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

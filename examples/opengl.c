/* Draws a kernel's output with OpenGL, and saves the frame. It needs no window.
 *
 *     example_opengl frame.ppm
 *
 * The pixels go from the kernel to a pixel buffer, then a texture, then a framebuffer of twice the
 * size. With cl_khr_gl_sharing the kernel writes the pixel buffer itself; otherwise Ferry copies.
 */
#define GL_GLEXT_PROTOTYPES
#include <ferry/opencl.h>

#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>

enum { WIDTH = 320, HEIGHT = 200, BYTES = 4 * WIDTH * HEIGHT, ZOOM = 2 };
#define PICTURE FERRY_SHAPE(HEIGHT, WIDTH, 4)

static const char *kernel_source =
    "kernel void paint(global uchar4 *pixels) {"
    "    int x = get_global_id(0), y = get_global_id(1);"
    "    pixels[y * get_global_size(0) + x] = (uchar4)(x ^ y, y, (x * x + y * y) / 64, 255);"
    "}";

/* One triangle that covers the frame. */
static const char *vertex_source = "#version 330 core\n"
                                   "out vec2 at;"
                                   "void main() {"
                                   "    at = 2 * vec2(gl_VertexID % 2, gl_VertexID / 2);"
                                   "    gl_Position = vec4(2 * at - 1, 0, 1);"
                                   "}";

static const char *fragment_source = "#version 330 core\n"
                                     "uniform sampler2D picture;"
                                     "in vec2 at;"
                                     "out vec4 colour;"
                                     "void main() { colour = texture(picture, at); }";

static bool check(bool condition, const char *message) {
    if (!condition) fprintf(stderr, "%s\n", message);
    return condition;
}

static bool ferry_ok(ferry_status status) {
    return check(!status, ferry_last_error());
}

static bool cl_ok(cl_int error, const char *call) {
    if (error) fprintf(stderr, "%s failed with %d\n", call, error);
    return !error;
}

/* Makes a context current on the first EGL device that can give one. */
static bool start_opengl(void) {
    static const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                    EGL_NONE};
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[16];
    EGLint count = 0;

    if (!list || !list(16, devices, &count)) count = 0;
    for (int i = 0; i < count; i++) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (!eglInitialize(display, NULL, NULL)) continue;
        eglBindAPI(EGL_OPENGL_API);
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
        if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
            return true;
        eglTerminate(display);
    }
    return check(false, "no EGL device offers OpenGL 3.3");
}

/* This also deletes every OpenGL object. */
static void stop_opengl(void) {
    EGLDisplay display = eglGetCurrentDisplay();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
}

static bool paint(ferry_queue *q, ferry_array pixels) {
    ferry_kernel *kernel = NULL;
    bool ok = ferry_ok(ferry_compile(q, kernel_source, "paint", NULL, &kernel)) &&
              ferry_ok(ferry_run(q, kernel, FERRY_RANGE(WIDTH, HEIGHT), pixels));
    ferry_kernel_release(kernel);
    return ok;
}

/* OpenCL may use the buffer only between an acquire and a release, while OpenGL is idle. */
static bool paint_acquired(ferry_queue *q, cl_mem memory, ferry_array pixels) {
    cl_command_queue handle = ferry_cl_queue(q);

    glFinish();
    cl_int error = clEnqueueAcquireGLObjects(handle, 1, &memory, 0, NULL, NULL);
    if (!cl_ok(error, "clEnqueueAcquireGLObjects")) return false;
    bool painted = paint(q, pixels);
    error = clEnqueueReleaseGLObjects(handle, 1, &memory, 0, NULL, NULL);
    return ferry_ok(ferry_finish(q)) && cl_ok(error, "clEnqueueReleaseGLObjects") && painted;
}

/* Sharing needs a context that was made for it, which Ferry then adopts. */
static bool paint_shared(cl_device_id device, GLuint pixel_buffer) {
    cl_platform_id platform = NULL;
    ferry_queue *q = NULL;
    ferry_array pixels = {0};

    cl_int error =
        clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    if (!cl_ok(error, "clGetDeviceInfo")) return false;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)platform,
                                          CL_EGL_DISPLAY_KHR,
                                          (cl_context_properties)eglGetCurrentDisplay(),
                                          CL_GL_CONTEXT_KHR,
                                          (cl_context_properties)eglGetCurrentContext(),
                                          0};
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &error);
    if (!cl_ok(error, "clCreateContext")) return false;

    cl_mem memory = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, pixel_buffer, &error);
    bool ok = cl_ok(error, "clCreateFromGLBuffer") &&
              ferry_ok(ferry_cl_adopt_context(context, device, &q)) &&
              ferry_ok(ferry_cl_adopt_buffer(q, memory, FERRY_U8, PICTURE, NULL, 0, &pixels)) &&
              paint_acquired(q, memory, pixels);

    ferry_free(&pixels);
    ferry_queue_release(q);
    if (memory) clReleaseMemObject(memory);
    clReleaseContext(context);
    return ok;
}

/* The mapping is ordinary host memory, so the copy is complete when it returns. */
static bool paint_copied(ferry_queue *q) {
    ferry_array pixels = {0};

    uint8_t *mapped = glMapBuffer(GL_PIXEL_UNPACK_BUFFER, GL_WRITE_ONLY);
    if (!check(mapped, "the pixel buffer cannot be mapped")) return false;
    bool ok = ferry_ok(ferry_alloc(q, FERRY_U8, PICTURE, NULL, &pixels)) && paint(q, pixels) &&
              ferry_ok(ferry_copy(q, FERRY_OUT(mapped, HEIGHT, WIDTH, 4), pixels));
    ferry_free(&pixels);
    return check(glUnmapBuffer(GL_PIXEL_UNPACK_BUFFER), "the pixel buffer was lost") && ok;
}

static void attach_shader(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

/* Fills a texture from the bound pixel buffer, and draws it. A failure shows in glGetError(). */
static void draw(void) {
    GLuint texture, target, framebuffer, vertices, program = glCreateProgram();

    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);

    glGenRenderbuffers(1, &target);
    glBindRenderbuffer(GL_RENDERBUFFER, target);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, ZOOM * WIDTH, ZOOM * HEIGHT);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);

    attach_shader(program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    glLinkProgram(program);
    glUseProgram(program);

    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glViewport(0, 0, ZOOM * WIDTH, ZOOM * HEIGHT);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

/* OpenGL's first row is the bottom one, and a PPM's is the top. */
static bool save_frame(const char *path) {
    static uint8_t frame[ZOOM * HEIGHT][ZOOM * WIDTH][3];

    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, ZOOM * WIDTH, ZOOM * HEIGHT, GL_RGB, GL_UNSIGNED_BYTE, frame);
    if (!check(glGetError() == GL_NO_ERROR, "OpenGL could not draw the frame")) return false;

    FILE *file = fopen(path, "wb");
    if (!check(file, "the output cannot be opened")) return false;
    fprintf(file, "P6\n%d %d\n255\n", ZOOM * WIDTH, ZOOM * HEIGHT);
    for (int y = ZOOM * HEIGHT - 1; y >= 0; y--)
        fwrite(frame[y], sizeof frame[y], 1, file);
    bool written = !ferror(file);
    return check(!fclose(file) && written, "the output cannot be written");
}

int main(int argc, char **argv) {
    ferry_queue *q = NULL;
    GLuint pixel_buffer = 0;

    if (!check(argc == 2, "usage: example_opengl OUTPUT.ppm")) return 2;
    if (!start_opengl()) return 1;
    glGenBuffers(1, &pixel_buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixel_buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, BYTES, NULL, GL_STREAM_DRAW);

    /* A device that has the extension still refuses a context of another GPU or vendor. */
    bool ok = ferry_ok(ferry_open(NULL, &q));
    bool shared = ok && ferry_device_has_extension(ferry_queue_device(q), "cl_khr_gl_sharing") &&
                  paint_shared(ferry_cl_device(q), pixel_buffer);
    if (ok && !shared) ok = paint_copied(q);
    if (ok) draw();
    if (ok) ok = save_frame(argv[1]);
    if (ok)
        printf("%s: %s to %s\n", shared ? "shared" : "copied", ferry_queue_device(q)->name,
               (const char *)glGetString(GL_RENDERER));

    ferry_queue_release(q);
    stop_opengl();
    return !ok;
}

// A 3x3 convolution of relu(x + bias) and its gradients, by Winograd's F(4x4, 3x3). winograd.py compiles and calls it.
//
// Tensors are rows of channels, a row for each point, and channel counts are multiples of 16. A tile is the 36 row
// numbers of a 6x6 square, with -1 where there is no point, so nothing here knows the shape of a board.

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
// Otherwise each step hands its tensors' memory back to the system, and the next faults it in again.
__attribute__((constructor)) static void keep_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_TOP_PAD, 64 << 20);
}
#endif

#ifdef __AVX512F__
enum { LANES = 16, PANEL = 4 };
#elif defined(__AVX__)
enum { LANES = 8, PANEL = 2 };
#else
enum { LANES = 4, PANEL = 4 };
#endif
// Tiles transformed at a time, so that they and the weights stay in the second-level cache.
enum { CHUNK = 24, AREA = 36 };

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 6")
#define AT(address) (*(vector *)(address))
typedef float vector __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t mask __attribute__((vector_size(4 * LANES)));
typedef int32_t tile[AREA];
static const vector ZERO;

INLINE vector where_positive(vector test, vector value) { return (vector)((test > ZERO) & (mask)value); }

// Otherwise GCC loads a vector again for each use, which slows the weights' gradient by two fifths.
INLINE vector in_register(vector value) {
#ifdef __AVX__
    __asm__("" : "+v"(value));
#endif
    return value;
}

// Floats between one frequency's matrix and the next. The extra line keeps them out of one cache set.
static size_t slot(int channels) { return (size_t)CHUNK * channels + 16; }

int chunk_tiles(void) { return CHUNK; }
size_t scratch_floats(int inputs, int outputs) { return 2 * AREA * slot(inputs > outputs ? inputs : outputs); }

INLINE void input_line(vector *v, int step) {
    vector a = v[0], b = v[step], c = v[2 * step], d = v[3 * step], e = v[4 * step], f = v[5 * step];
    vector p = e - 4 * c, q = d - 4 * b, r = e - c, s = d - b;
    v[0] = 4 * a + (e - 5 * c);
    v[step] = p + q;
    v[2 * step] = p - q;
    v[3 * step] = r + 2 * s;
    v[4 * step] = r - 2 * s;
    v[5 * step] = 4 * b + (f - 5 * d);
}

// Six frequencies to four points, which take the places 1 to 4 as they do in a tile.
INLINE void output_line(vector *v, int step) {
    vector p = v[step] + v[2 * step], q = v[step] - v[2 * step];
    vector r = v[3 * step] + v[4 * step], s = v[3 * step] - v[4 * step];
    v[step] = v[0] + p + r;
    v[2 * step] = q + 2 * s;
    v[3 * step] = p + 4 * r;
    v[4 * step] = q + 8 * s + v[5 * step];
}

// The transpose of output_line.
INLINE void gradient_line(vector *v, int step) {
    vector a = v[step], b = v[2 * step], c = v[3 * step], d = v[4 * step];
    vector p = a + c, q = b + d, r = a + 4 * c, s = 2 * b + 8 * d;
    v[0] = a;
    v[step] = p + q;
    v[2 * step] = p - q;
    v[3 * step] = r + s;
    v[4 * step] = r - s;
    v[5 * step] = d;
}

// Transforms a chunk of relu(x + bias), or of x itself if there is no bias.
INLINE void load_inputs(const tile *tiles, const float *x, const float *bias, int channels, float *out, size_t gap) {
    for (int t = 0; t < CHUNK; t++)
        for (int c = 0; c < channels; c += LANES) {
            vector v[AREA], shift = bias ? AT(bias + c) : ZERO;
            UNROLL for (int y = 0; y < 6; y++) {
                UNROLL for (int i = 6 * y; i < 6 * y + 6; i++) {
                    ptrdiff_t row = tiles[t][i];
                    v[i] = row < 0 ? ZERO : bias ? AT(x + row * channels + c) + shift : AT(x + row * channels + c);
                    if (bias) v[i] = where_positive(v[i], v[i]);
                }
                input_line(v + 6 * y, 1);
            }
            UNROLL for (int i = 0; i < 6; i++) {
                input_line(v + i, 6);
                UNROLL for (int f = i; f < AREA; f += 6) AT(out + f * gap + t * channels + c) = v[f];
            }
        }
}

INLINE void load_gradients(const tile *tiles, const float *dy, int channels, float *out, size_t gap) {
    for (int t = 0; t < CHUNK; t++)
        for (int c = 0; c < channels; c += LANES) {
            vector v[AREA];
            UNROLL for (int y = 1; y < 5; y++) {
                UNROLL for (int i = 6 * y + 1; i < 6 * y + 5; i++)
                    v[i] = tiles[t][i] < 0 ? ZERO : AT(dy + (ptrdiff_t)tiles[t][i] * channels + c);
                gradient_line(v + 6 * y, 1);
            }
            UNROLL for (int i = 0; i < 6; i++) {
                gradient_line(v + i, 6);
                UNROLL for (int f = i; f < AREA; f += 6) AT(out + f * gap + t * channels + c) = v[f];
            }
        }
}

// c = a b, or c += a b. The rows of b and c have `width` floats, and a's element (i, k) is a[i * down + k * across].
typedef struct {
    const float *a, *b;
    float *c;
    int height, depth, width, down, across;
} product;

// An address to fetch, and how far it moves in each round of the inner loop. Memory is the bottleneck without this.
typedef struct {
    uintptr_t at, step;
} stream;

INLINE void multiply_panel(product p, stream *streams, int column, const int rows, const int vectors, const int adds) {
    for (int top = 0; top < p.height; top += rows) {
        vector sums[6][4];
        float *c = p.c + top * p.width + column;
        UNROLL for (int i = 0; i < rows; i++)
            UNROLL for (int j = 0; j < vectors; j++) sums[i][j] = ZERO;
        const float *a = p.a + top * p.down, *b = p.b + column;
        for (int k = 0; k < p.depth; k++, a += p.across, b += p.width) {
            // The next frequency's weights, or their gradient, follow this one's.
            if (!adds) __builtin_prefetch(b + p.depth * p.width + top / rows * LANES);
            else __builtin_prefetch(c + rows * p.width + k * LANES);
            UNROLL for (int s = 0; s < 3 - adds; s++) __builtin_prefetch((void *)(streams[s].at += streams[s].step), 0, 2);
            vector row[4];
            UNROLL for (int j = 0; j < vectors; j++) row[j] = in_register(AT(b + j * LANES));
            UNROLL for (int i = 0; i < rows; i++)
                UNROLL for (int j = 0; j < vectors; j++) sums[i][j] += a[i * p.down] * row[j];
        }
        UNROLL for (int i = 0; i < rows; i++)
            UNROLL for (int j = 0; j < vectors; j++) {
                float *target = c + i * p.width + j * LANES;
                AT(target) = adds ? AT(target) + sums[i][j] : sums[i][j];
            }
    }
}

INLINE void multiply(product p, stream *streams, const int rows, const int adds) {
    for (int column = 0; column < p.width;) {
        int left = (p.width - column) / LANES;
        if (PANEL == 4 && left % 4 == 0) multiply_panel(p, streams, column, rows, 4, adds), column += 4 * LANES;
        else if (PANEL == 4 && left >= 3) multiply_panel(p, streams, column, rows, 3, adds), column += 3 * LANES;
        else if (left >= 2) multiply_panel(p, streams, column, rows, 2, adds), column += 2 * LANES;
        else multiply_panel(p, streams, column, rows, 1, adds), column += LANES;
    }
}

// Tiles pass through a tensor nearly in order, so a chunk's share of it can be fetched in a line, `ahead` chunks early.
INLINE stream share(const float *tensor, int channels, int rows, float ahead, int count, int rounds) {
    float bytes = (float)sizeof(float) * channels * rows * CHUNK / count;
    return (stream){(uintptr_t)tensor + (uintptr_t)(bytes * ahead), (uintptr_t)(bytes / rounds) + 1};
}

// Rounds of the inner loop in one chunk's products.
INLINE int rounds(int height, int rows, int depth, int width) {
    return AREA * (height / rows) * depth * ((width / LANES + PANEL - 1) / PANEL);
}

// y = convolution(x) + residual. With `gate`, the convolution counts only where gate + gate_bias is positive, and
// is summed into `sums`.
INLINE void convolve(const tile *tiles, int count, int rows, int inputs, int outputs, const float *x, const float *bias,
                     const float *weights, const float *residual, const float *gate, const float *gate_bias,
                     float *sums, float *y, float *scratch) {
    // Each frequency's product overwrites the input of the one before.
    size_t gap = slot(inputs > outputs ? inputs : outputs);
    int steps = rounds(CHUNK, 6, inputs, outputs);
    for (int chunk = 0; chunk < count / CHUNK; chunk++, tiles += CHUNK) {
        stream streams[] = {share(x, inputs, rows, chunk + 1.1f, count, steps),
                            share(y, outputs, rows, chunk + 0.1f, count, steps),
                            share(gate ? gate : residual ? residual : y, outputs, rows, chunk + 0.1f, count, steps)};
        if (bias) load_inputs(tiles, x, bias, inputs, scratch + gap, gap);
        else load_inputs(tiles, x, NULL, inputs, scratch + gap, gap);
        for (int f = 0; f < AREA; f++) {
            const float *matrix = weights + (size_t)f * inputs * outputs;
            multiply((product){scratch + (f + 1) * gap, matrix, scratch + f * gap, CHUNK, inputs, outputs, inputs, 1}, streams, 6, 0);
        }
        for (int t = 0; t < CHUNK; t++)
            for (int c = 0; c < outputs; c += LANES) {
                vector v[AREA], sum = ZERO;
                UNROLL for (int i = 0; i < 6; i++) {
                    UNROLL for (int f = i; f < AREA; f += 6) v[f] = AT(scratch + f * gap + t * outputs + c);
                    output_line(v + i, 6);
                }
                UNROLL for (int line = 1; line < 5; line++) {
                    output_line(v + 6 * line, 1);
                    UNROLL for (int i = 6 * line + 1; i < 6 * line + 5; i++) {
                        if (tiles[t][i] < 0) continue;
                        ptrdiff_t at = (ptrdiff_t)tiles[t][i] * outputs + c;
                        if (gate) sum += v[i] = where_positive(AT(gate + at) + AT(gate_bias + c), v[i]);
                        AT(y + at) = residual ? v[i] + AT(residual + at) : v[i];
                    }
                }
                if (gate) AT(sums + c) += sum;
            }
    }
}

void forward(const tile *tiles, int count, int rows, int inputs, int outputs, const float *x, const float *bias,
             const float *weights, const float *residual, float *y, float *scratch) {
    convolve(tiles, count, rows, inputs, outputs, x, bias, weights, residual, NULL, NULL, NULL, y, scratch);
}

// `turned` holds the filters turned half way round, with inputs and outputs exchanged.
void input_gradient(const tile *tiles, int count, int rows, int inputs, int outputs, const float *x, const float *bias,
                    const float *turned, const float *dy, float *dx, float *dbias, float *scratch) {
    memset(dbias, 0, sizeof(float) * inputs);
    convolve(tiles, count, rows, outputs, inputs, dy, NULL, turned, NULL, x, bias, dbias, dx, scratch);
}

void weight_gradient(const tile *tiles, int count, int rows, int inputs, int outputs, const float *x, const float *bias,
                     const float *dy, float *dweights, float *scratch) {
    float *gradients = scratch + AREA * slot(inputs);
    memset(dweights, 0, sizeof(float) * AREA * inputs * outputs);
    int steps = rounds(inputs, 4, CHUNK, outputs);
    for (int chunk = 0; chunk < count / CHUNK; chunk++, tiles += CHUNK) {
        stream streams[] = {share(x, inputs, rows, chunk + 1.1f, count, steps),
                            share(dy, outputs, rows, chunk + 1.1f, count, steps)};
        load_inputs(tiles, x, bias, inputs, scratch, slot(inputs));
        load_gradients(tiles, dy, outputs, gradients, slot(outputs));
        for (int f = 0; f < AREA; f++) {
            float *matrix = dweights + (size_t)f * inputs * outputs;
            multiply((product){scratch + f * slot(inputs), gradients + f * slot(outputs), matrix, inputs, CHUNK, outputs, 1, inputs}, streams, 4, 1);
        }
    }
}

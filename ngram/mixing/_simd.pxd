"""Loops over several lanes at a time. Every width is a multiple of STRIDE.

Each sum has a fixed order, so the results do not depend on which instructions a processor has.
"""

from libc.stdint cimport int8_t, int16_t, int32_t

from ngram._types cimport u32

cdef enum:
    STRIDE = 32
    BYTE_STRIDE = 64  # for rows of bytes

cdef extern from "ngram/_portable.h":
    """
    NGRAM_KERNEL void sum_rows(float *out, size_t width, const float *table, const uint32_t *rows,
                               const float *factors, size_t count) {
        for (size_t at = 0; at < width; at += 32) {
            Lanes a = {}, b = {}, c = {}, d = {}, *sums = (Lanes *)(out + at);
            for (size_t i = 0; i < count; i++) {
                const Lanes *row = (const Lanes *)(table + rows[i] * width + at);
                float factor = factors[i];
                a += factor * row[0], b += factor * row[1];
                c += factor * row[2], d += factor * row[3];
            }
            sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
        }
    }

    NGRAM_KERNEL float dot_then_add(float *row, size_t width, const float *other, float factor) {
        Lanes a = {}, b = {}, *to = (Lanes *)row;
        const Lanes *from = (const Lanes *)other;
        for (size_t i = 0; i < width / 8; i += 2) {
            Lanes x = from[i], y = from[i + 1], p = to[i], q = to[i + 1];
            a += p * x, b += q * y;
            to[i] = p + factor * x, to[i + 1] = q + factor * y;
        }
        a += b;
        return ((a[0] + a[4]) + (a[1] + a[5])) + ((a[2] + a[6]) + (a[3] + a[7]));
    }

    NGRAM_KERNEL float exponentiate(float *values, size_t width) {
        Lanes *lanes = (Lanes *)values, most = lanes[0], sum = {}, least = sum - 40;
        for (size_t i = 1; i < width / 8; i++) most = ngram_larger(lanes[i], most);
        float top = most[0];
        for (int i = 1; i < 8; i++) top = most[i] > top ? most[i] : top;
        for (size_t i = 0; i < width / 8; i++) {
            Lanes x = (lanes[i] - top) * 1.442695f;
            x = ngram_larger(x, least);
            Bits whole = ngram_truncated(x - 0.5f);
            x -= ngram_floats(whole);
            x = 1 + x * (0.693147f + x * (0.240227f + x * (0.055504f + x * 0.009618f)));
            sum += lanes[i] = (Lanes)((Bits)x + whole * (1 << 23));
        }
        return ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
    }

    NGRAM_KERNEL void scale(float *values, size_t width, float factor) {
        for (size_t i = 0; i < width / 8; i++) ((Lanes *)values)[i] *= factor;
    }

    NGRAM_KERNEL void add_logs(float *out, size_t width, const float *values, float shift,
                               float factor) {
        for (size_t i = 0; i < width / 8; i++) {
            Bits bits = (Bits)(((const Lanes *)values)[i] + shift);
            Lanes x = (Lanes)((bits & 0x7FFFFF) | 0x3F800000) - 1;
            x *= 1.438068f + x * (-0.674666f + x * (0.317996f + x * -0.081398f));
            ((Lanes *)out)[i] += factor * (x + ngram_floats((bits >> 23) - 127));
        }
    }

    NGRAM_KERNEL void byte_dots(int32_t *out, size_t rows, size_t width, const int8_t *table,
                                const int16_t *other) {
        width &= ~(size_t)63;  // shows the compiler that whole vectors cover a row
        for (size_t row = 0; row < rows; row += 4, table += 4 * width) {
            int32_t a = 0, b = 0, c = 0, d = 0;
            for (size_t i = 0; i < width; i++) {
                a += table[i] * other[i], b += table[width + i] * other[i];
                c += table[2 * width + i] * other[i], d += table[3 * width + i] * other[i];
            }
            out[row] = a, out[row + 1] = b, out[row + 2] = c, out[row + 3] = d;
        }
    }
    """
    # out = the sum of factors[i] * table[rows[i]]
    void sum_rows(
        float *out, size_t width, const float *table, const u32 *rows, const float *factors,
        size_t count,
    ) noexcept nogil
    # Return row . other, and then add factor * other to the row.
    float dot_then_add(float *row, size_t width, const float *other, float factor) noexcept nogil
    # values = exp(values - their maximum), never 0. Return their sum.
    float exponentiate(float *values, size_t width) noexcept nogil
    void scale(float *values, size_t width, float factor) noexcept nogil
    # out += factor * log2(values + shift)
    void add_logs(
        float *out, size_t width, const float *values, float shift, float factor
    ) noexcept nogil
    # out[i] = table[i] . other
    void byte_dots(
        int32_t *out, size_t rows, size_t width, const int8_t *table, const int16_t *other
    ) noexcept nogil

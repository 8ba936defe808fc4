// The kernels. Each strides over its work, so any number of blocks gives the whole result.

#define EACH_ENTRY(i) for (size i = (size)blockIdx.x * THREADS + threadIdx.x; i < p.n; i += (size)gridDim.x * THREADS)

#ifdef INPUT_WORDS
KERNEL copy_entries(Arguments p) { EACH_ENTRY(i) p.c[i] = p.a[i]; }
KERNEL axpy_entries(Arguments p) { EACH_ENTRY(i) p.c[i] = mul_add(scalar(p.alpha), p.a[i], p.c[i]); }
KERNEL scal_entries(Arguments p) { EACH_ENTRY(i) p.c[i] = mul(scalar(p.alpha), p.c[i]); }
KERNEL div_entries(Arguments p) { EACH_ENTRY(i) p.c[i] = divide(p.a[i], p.b[i]); }
KERNEL sqrt_entries(Arguments p) { EACH_ENTRY(i) p.c[i] = root(p.a[i]); }
#endif

// Combines one value from each thread of the block in a tree. The first thread gets the result.
template <class Combine> DEVICE number across_block(number mine, Combine combine) {
    __shared__ number values[THREADS];
    __syncthreads();
    values[threadIdx.x] = mine;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) values[threadIdx.x] = mine = combine(mine, values[threadIdx.x + half]);
    }
    return mine;
}

// A sum that met an infinity or overflowed, again with every special value in its place.
RARE number careful_sum(const input *x, size x_step, const input *y, size y_step, size terms) {
    number sum = {};
    for (size i = 0; i < terms && sum.w[0] == sum.w[0]; i++)
        sum = mul_add(as_number(widen(x[i * x_step])), as_number(widen(y[i * y_step])), sum);
    return sum;
}

DEVICE bool all_finite(number x) { return is_finite(x.w[0] + x.w[K - 1]); }

// The sum of the terms of two vectors from `first` on, `step` apart.
DEVICE number strided_sum(const input *x, const input *y, size first, size step, size length) {
    number total = {}, sums = {};
    size terms = 0;
    for (size i = first; i < length; i += step) {
        sums = accumulate(sums, widen(x[i]), widen(y[i]));
        terms++;
        if (terms % CARRY_PERIOD == 0) sums = carry(sums);
        if (terms % FLUSH_PERIOD == 0) total = merge(total, sums), sums = {};
    }
    total = normalise(merge(total, sums));
    return all_finite(total) ? total : careful_sum(x + first, step, y + first, step, terms);
}

struct Sum {
    DEVICE number operator()(number x, number y) const { return add(x, y); }
};

// Whether `alpha * sum` may be in range although the sum of so many terms is not.
DEVICE bool is_out_of_range(number alpha, number sum, size terms) {
    const word factor = fabs(alpha.w[0]);
    if (!all_finite(sum)) return 0 < factor && factor < 1;
    return factor >= 4 && is_finite(factor) && fabs(sum.w[0]) < power_of_two(-FULL_PRECISION) * terms;
}

// `alpha * x * y`. The largest factor meets the smallest first, so no step leaves the range needlessly.
DEVICE number triple_product(number alpha, number x, number y) {
    const bool is_x_smaller = fabs(x.w[0]) < fabs(y.w[0]);
    const number small = is_x_smaller ? x : y, large = is_x_smaller ? y : x;
    if (fabs(alpha.w[0]) > fabs(large.w[0])) return mul(mul(alpha, small), large);
    if (fabs(alpha.w[0]) < fabs(small.w[0])) return mul(mul(alpha, large), small);
    return mul(mul(small, large), alpha);
}

// `alpha * sum + beta * old`, where a zero beta overwrites even NaN. A sum that is out of range is
// taken again from its terms, with alpha in each.
RARE void update(Arguments p, number sum, size row, size column) {
    number alpha = scalar(p.alpha), beta = scalar(p.beta), *old = p.c + row * p.n + column;
    if (is_out_of_range(alpha, sum, p.k)) {
        sum = {};
        for (size i = 0; i < p.k; i++)
            sum = add(sum, triple_product(alpha, as_number(widen(p.a[row * p.stride + i])), as_number(widen(p.b[i * p.n + column]))));
        alpha = {{1}};
    }
    *old = beta.w[0] == 0 ? mul(alpha, sum) : mul_add(alpha, sum, mul(beta, *old));
}

// One partial sum for each block.
KERNEL dot_blocks(Arguments p) {
    number mine = strided_sum(p.a, p.b, (size)blockIdx.x * THREADS + threadIdx.x, (size)gridDim.x * THREADS, p.n);
    number sum = across_block(mine, Sum());
    if (threadIdx.x == 0) p.c[blockIdx.x] = sum;
}

#ifdef INPUT_WORDS
// The larger leading magnitude, or NaN.
struct Larger {
    DEVICE number operator()(number x, number y) const { return x.w[0] != x.w[0] || fabs(y.w[0]) <= fabs(x.w[0]) ? x : y; }
};

// One largest entry for each block.
KERNEL largest_blocks(Arguments p) {
    number mine = {};
    EACH_ENTRY(i) mine = Larger()(mine, p.a[i]);
    number largest = across_block(mine, Larger());
    if (threadIdx.x == 0) p.c[blockIdx.x] = largest;
}

// A block for each row.
KERNEL gemv_rows(Arguments p) {
    for (size row = blockIdx.x; row < p.m; row += gridDim.x) {
        number sum = across_block(strided_sum(p.a + row * p.stride, p.b, threadIdx.x, THREADS, p.k), Sum());
        if (threadIdx.x == 0) update(p, sum, row, 0);
    }
}
#endif

// The threads form a square, and each holds ROWS by COLUMNS sums, SIDE apart, in registers.
#define SIDE 16
#define ROWS (TILE_ROWS / SIDE)
#define COLUMNS (TILE_COLUMNS / SIDE)
#define UNROLLED _Pragma("unroll")
#define EACH_SUM UNROLLED for (int i = 0; i < ROWS; i++) UNROLLED for (int j = 0; j < COLUMNS; j++)
#define FACTORS left[down + SIDE * i][step], right[step][across + SIDE * j]

// A block for each tile of C. Tiles of A and B pass through shared memory, padded with zeros.
KERNEL gemm_tiles(Arguments p) {
    __shared__ factor left[TILE_ROWS][DEPTH], right[DEPTH][TILE_COLUMNS];
    const int down = threadIdx.x / SIDE, across = threadIdx.x % SIDE;
    const size tiles_across = (p.n + TILE_COLUMNS - 1) / TILE_COLUMNS;
    const size tiles = tiles_across * ((p.m + TILE_ROWS - 1) / TILE_ROWS);
    for (size tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const size top = tile / tiles_across * TILE_ROWS, first = tile % tiles_across * TILE_COLUMNS;
        number totals[ROWS][COLUMNS] = {}, sums[ROWS][COLUMNS] = {};
        for (size start = 0; start < p.k; start += DEPTH) {
            __syncthreads();
            for (int at = threadIdx.x; at < TILE_ROWS * DEPTH; at += THREADS) {
                size row = top + at / DEPTH, step = start + at % DEPTH;
                left[at / DEPTH][at % DEPTH] = row < p.m && step < p.k ? widen(p.a[row * p.stride + step]) : factor{};
            }
            for (int at = threadIdx.x; at < DEPTH * TILE_COLUMNS; at += THREADS) {
                size step = start + at / TILE_COLUMNS, column = first + at % TILE_COLUMNS;
                right[at / TILE_COLUMNS][at % TILE_COLUMNS] = step < p.k && column < p.n ? widen(p.b[step * p.n + column]) : factor{};
            }
            __syncthreads();
#if BIASED
            number starts[ROWS][COLUMNS] = {};
            for (int step = 0; step < DEPTH; step++) EACH_SUM starts[i][j] = prescan(starts[i][j], FACTORS);
            EACH_SUM starts[i][j] = biased_start(starts[i][j]), sums[i][j] = biased_first(starts[i][j]);
            for (int group = 0; group < DEPTH; group += BIASED_CARRY_PERIOD) {
                for (int step = group; step < group + BIASED_CARRY_PERIOD; step++) EACH_SUM sums[i][j] = biased_step(sums[i][j], FACTORS);
                EACH_SUM sums[i][j] = biased_carry(sums[i][j]);
            }
            EACH_SUM totals[i][j] = merge(totals[i][j], biased_finish(sums[i][j], starts[i][j])), sums[i][j] = {};
#else
            for (int group = 0; group < DEPTH; group += CARRY_PERIOD) {
                _Pragma("unroll 1") for (int step = group; step < group + CARRY_PERIOD; step++)
                    EACH_SUM sums[i][j] = accumulate(sums[i][j], FACTORS);
                EACH_SUM sums[i][j] = carry(sums[i][j]);
            }
            if ((start + DEPTH) % FLUSH_PERIOD == 0) EACH_SUM totals[i][j] = merge(totals[i][j], sums[i][j]), sums[i][j] = {};
#endif
        }
        EACH_SUM {
            size row = top + down + SIDE * i, column = first + across + SIDE * j;
            if (row < p.m && column < p.n) {
                number sum = normalise(merge(totals[i][j], sums[i][j]));
                if (!all_finite(sum)) sum = careful_sum(p.a + row * p.stride, 1, p.b + column, p.n, p.k);
                update(p, sum, row, column);
            }
        }
    }
}

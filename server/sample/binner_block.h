/* The loops of binner.c, which includes this once for each REAL type, with NAME(…) set.
 *
 * They work on a whole block, in fixed lanes and without branches, so that the compiler turns them
 * into vector instructions on any processor.
 */

/* Right only if all are finite. If not, the sum of squares is not finite either. */
static ALWAYS_INLINE block_figures NAME(measure)(const REAL *values, size_t count) {
    REAL min[LANES], max[LANES];
    double sum[LANES] = {0}, squares[LANES] = {0};
    size_t whole = count - count % LANES;

    for (size_t lane = 0; lane < LANES; lane++)
        min[lane] = max[lane] = values[0];
    for (size_t i = 0; i < whole; i += LANES) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            REAL value = values[i + lane];
            min[lane] = value < min[lane] ? value : min[lane];
            max[lane] = value > max[lane] ? value : max[lane];
            sum[lane] += value;
            squares[lane] += (double)value * value;
        }
    }

    block_figures all = {values[0], values[0], 0, 0};
    for (size_t lane = 0; lane < LANES; lane++)
        add_figures(&all, (block_figures){min[lane], max[lane], sum[lane], squares[lane]});
    for (size_t i = whole; i < count; i++)
        add_figures(
            &all, (block_figures){values[i], values[i], values[i], (double)values[i] * values[i]});
    return all;
}

/* Copies the finite values to `kept`, counts the others, and returns how many were kept. */
static size_t NAME(sift)(binner *bins, const REAL *values, size_t count, REAL *kept) {
    size_t finite = 0, above = 0, below = 0;

    for (size_t i = 0; i < count; i++) {
        kept[finite] = values[i];
        finite += isfinite(values[i]) != 0;
        above += values[i] == INFINITY;
        below += values[i] == -INFINITY;
    }
    bins->pos_inf += above;
    bins->neg_inf += below;
    bins->nan += count - finite - above - below;
    return finite;
}

/* Rounds down by the sign, not by the scaled value, which may have underflowed to zero. */
static ALWAYS_INLINE int32_t NAME(key)(REAL value, REAL scale, REAL width) {
    int32_t toward_zero = (int32_t)(value * scale);
    return toward_zero - ((REAL)toward_zero * width > value);
}

static ALWAYS_INLINE void NAME(count)(const binner *bins, const REAL *values, size_t count,
                                      tallies *into) {
    REAL scale = (REAL)ldexp(1, -bins->exponent), width = (REAL)ldexp(1, bins->exponent);
    int32_t first_key = bins->first_key, places[BLOCK];
    size_t whole = count - count % LANES;

    for (size_t i = 0; i < whole; i += LANES) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++)
            places[i + lane] = NAME(key)(values[i + lane], scale, width) - first_key;
    }
    for (size_t i = whole; i < count; i++)
        places[i] = NAME(key)(values[i], scale, width) - first_key;
    tally_places(into, places, count);
}

static ALWAYS_INLINE void NAME(add)(binner *bins, const REAL *values, size_t count) {
    tallies pending = {0};
    REAL kept[BLOCK];

    for (size_t done = 0; done < count; done += BLOCK) {
        const REAL *block = values + done;
        size_t size = count - done < BLOCK ? count - done : BLOCK;
        block_figures figures = NAME(measure)(block, size);

        if (!isfinite(figures.squares)) {
            size = NAME(sift)(bins, block, size, kept);
            if (!size)
                continue;
            block = kept;
            figures = NAME(measure)(block, size);
        }
        make_room(bins, &pending, figures, size, NAME(LIMITS));
        NAME(count)(bins, block, size, &pending);
    }
    settle_tallies(bins, &pending);
}

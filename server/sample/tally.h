/* What is known of the numbers in one histogram or tensor.
 *
 * Writers differ in what they record, so any figure may be unknown. An unknown figure is NaN,
 * which makes every sum that includes it unknown too. Counts are exact up to 2^53.
 */
#ifndef SAMPLE_TALLY_H
#define SAMPLE_TALLY_H

typedef struct {
    double count;    /* every value that the writer counted */
    double unbinned; /* those of them that are in no bucket */
    double nan, pos_inf, neg_inf;
    double min, max, mean; /* of the finite values */
    double spread; /* their root mean square, or where that is not known their largest magnitude */
} tally;

#endif

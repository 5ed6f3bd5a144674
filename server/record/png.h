/* Images as PNG, which is what both tailboard's page and TensorBoard show. */
#ifndef RECORD_PNG_H
#define RECORD_PNG_H

#include "formats/tfevents/writer.h"
#include "record/npy.h"

enum { MAX_IMAGE_MEGABYTES = 64 };

/* Both fill `png`, which the picture borrows, or return false with the reason in `problem`. */

/* From height x width, or height x width x 1 to 4 channels: floats from 0 to 1, or integers from 0
 * to 255. What lies outside is clipped, and NaN is 0.
 */
bool png_from_npy(picture *image, buffer *png, attachment *bytes, buffer *problem);

bool png_from_file(picture *image, buffer *png, attachment *bytes, buffer *problem);

#endif

/* What the /data routes share. They answer as TensorBoard does with its default, Rust, loader, and
 * docs/from-tensorboard.md has the differences.
 */
#ifndef API_TENSORBOARD_H
#define API_TENSORBOARD_H

#include "api/api.h"

/* A /data path without the `/experiment/ID` before it, which TensorBoard's download links have, and
 * without a slash at its end. Any other path stays as it is.
 */
span tensorboard_plain_path(const char *path);

/* Those of the chosen series that TensorBoard knows of too. */
series_view_list tensorboard_series(const api *from, const selection *which);

#endif

#include "formats/text/recognize.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/path.h"
#include "formats/text/cell.h"
#include "formats/text/excerpt.h"
#include "formats/text/splitter.h"
#include "sample/words.h"

enum {
    FIRST_BYTES = 4 << 10,
    MAX_HEAD_BYTES = 256 << 10,
    MAX_HISTORY_BYTES = 256 << 20, /* of a dict of lists, all of which is read to find its steps */
    GROWTH = 4,
    PROBE_BYTES = 16 << 10,
    FEW_LINES = 4,
    DECIMAL_LINES = 64,
    DATA_ROWS = 16, /* a table of so many rows that is no log will not become one */
};

static const char NO_LOGS[] =
    ".png.jpg.jpeg.gif.bmp.tif.tiff.webp.svg.pdf.dcm.nii.wav.mp3.flac.ogg.mp4.avi.mov.mkv.webm"
    ".pt.pth.ckpt.bin.safetensors.distcp.h5.hdf5.keras.pb.onnx.gguf.msgpack.pkl.pickle.joblib."
    "index.meta"
    ".npy.npz.mat.arrow.parquet.feather.tfrecord.tfrecords.mdb.db.sqlite.wandb.xlsx.xls.docx.pptx"
    ".zip.gz.tgz.bz2.xz.zst.tar.7z.whl.so.o.a.dll.exe.pyc.lock.swp.tmp.bak"
    ".py.ipynb.sh.bash.sbatch.c.h.cc.cpp.cu.rs.go.java.js.ts.css.html.xml.md.rst.tex.r.jl.lua"
    ".yaml.yml.toml.ini.cfg.patch.diff.";

static const char *const NAMES_OF_LOGS[] = {" log ",    " logs ",   " out ", " output ",
                                            " stdout ", " stderr ", " err ", " slurm "};
static const char *const NAMES_OF_RESULTS[] = {" result ", " results ", " summary ", " final ",
                                               " best ",   " eval ",    " test "};

/* What a training prints before its first step, and what a very long first line of a log has. */
static const char *const SIGNS_OF_A_JOB[] = {"cuda",       "CUDA",         "torch", "tensorflow",
                                             "INFO",       "WARNING",      "GPU",   "poch",
                                             "batch_size", "learning_rate"};
static const char *const SIGNS_OF_METRICS[] = {"loss", "Loss", "poch", "reward", "step", "iter"};

bool recognize_may_be_log(const char *file_name) {
    const char *dot = strrchr(file_name, '.');
    char ending[16];

    if (file_name[0] == '.' || strstr(file_name, ".data-0"))
        return false;
    if (!dot || !dot[1] || strlen(dot) + 2 > sizeof ending)
        return true;

    for (size_t i = 0; dot[i]; i++)
        ending[i] = (char)tolower((uint8_t)dot[i]);
    memcpy(ending + strlen(dot), ".", 2);
    return !strstr(NO_LOGS, ending);
}

static bool has_any(span text, const char *const *words_wanted, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (span_find(text, span_of(words_wanted[i])))
            return true;
    }
    return false;
}

static bool is_named(const char *path, const char *const *words_wanted, size_t count) {
    words spelled;

    words_of_tag(&spelled, path_last_name(path));
    return has_any((span){(const uint8_t *)spelled.text, spelled.size}, words_wanted, count);
}

static size_t count_of_byte(span text, uint8_t byte) {
    size_t count = 0;

    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == byte;
    return count;
}

/* Other than those that a terminal is sent. */
static bool is_control(uint8_t byte) {
    return byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\x1b');
}

/* A log may have a few stray bytes, or a hole of zeros where a disk lost some. An event file begins
 * with a length of eight bytes, and may go on with any amount of logged text.
 */
static bool is_binary(span text) {
    size_t controls = 0, size = text.size < FIRST_BYTES / 8 ? text.size : FIRST_BYTES / 8;

    for (size_t i = 0; i < size; i++)
        controls += is_control(text.data[i]);
    return 32 * controls > size || (size >= sizeof(uint64_t) && load_u64(text.data) <= UINT32_MAX);
}

static bool starts_as_json(span text) {
    size_t at = 0, marks = 0;

    for (; at < text.size && text.data[at] && strchr(" \t\r\n{[", text.data[at]); at++)
        marks += text.data[at] == '{' || text.data[at] == '[';
    return marks && at < text.size && text.data[at] == '"';
}

static bool has_object_a_line(span text) {
    const uint8_t *feed = memchr(text.data, '\n', text.size);
    span rest = span_after(text, feed ? (size_t)(feed + 1 - text.data) : text.size);

    return text.data[0] == '{' && feed && memchr(text.data, '}', (size_t)(feed - text.data)) &&
           span_starts_with(rest, span_of("{"));
}

/* Files of bare numbers are the commonest in data sets. An exponent is no name. */
static bool may_have_names(span text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] >= 0x80 || (isalpha(text.data[i]) && tolower(text.data[i]) != 'e'))
            return true;
    }
    return false;
}

static decimal_mark decimals_of(span text, uint8_t delimiter) {
    size_t votes[DECIMAL_COMMA + 1] = {0};
    splitter line = {0};

    for (int count = 0; count < DECIMAL_LINES && splitter_take(&line, &text, delimiter); count++) {
        for (size_t i = 0; i < line.cells.count; i++)
            votes[cell_decimal_mark(line.cells.items[i])]++;
    }
    splitter_free(&line);
    return votes[DECIMAL_COMMA] > votes[DECIMAL_POINT] ? DECIMAL_COMMA
           : votes[DECIMAL_POINT]                      ? DECIMAL_POINT
                                                       : DECIMAL_UNKNOWN;
}

/* A text, and the best that has been made of it. */
typedef struct {
    span text;
    bool is_unended;
    const char *path;
    glance best;
} attempts;

/* One row may be the start of a log, or a file of final scores. */
static bool is_final_result(const attempts *so_far, const glance *seen) {
    return seen->shape.syntax == SYNTAX_JSON_LINES && seen->row_count == 1 &&
           (seen->has_one_row_unended ||
            is_named(so_far->path, NAMES_OF_RESULTS, COUNT_OF(NAMES_OF_RESULTS)));
}

static void try_layout(attempts *so_far, layout shape) {
    if (so_far->best.is == LIKENESS_LOG)
        return;

    glance seen = glance_at(so_far->text, so_far->is_unended, shape, so_far->path);
    if (seen.is == LIKENESS_LOG && is_final_result(so_far, &seen))
        seen.is = LIKENESS_NUMBERS;
    if (seen.is > so_far->best.is || seen.needs_whole_file)
        so_far->best = seen;
}

/* A comma comes last, as it may be the decimal mark, and also serves a table of one column. */
static void try_tables(attempts *so_far, layout shape) {
    shape.syntax = SYNTAX_DELIMITED;
    for (const char *each = "\t;|, "; *each && so_far->best.is != LIKENESS_LOG; each++) {
        shape.delimiter = (uint8_t)*each;
        if (*each != ',' && !memchr(so_far->text.data, *each, so_far->text.size))
            continue;

        shape.decimals = decimals_of(so_far->text, shape.delimiter);
        try_layout(so_far, shape);
    }
}

static glance try_all(span text, bool is_unended, text_encoding encoding, const char *path) {
    attempts so_far = {text, is_unended, path, {0}};

    if (strstr(path, "metrics/"))
        try_layout(&so_far, (layout){.encoding = encoding, .syntax = SYNTAX_MLFLOW});
    if (!may_have_names(text))
        return so_far.best;

    /* A history on one line may have a score or two beside its lists. */
    if (starts_as_json(text) && memchr(text.data, '\n', text.size) == text.data + text.size - 1)
        try_layout(&so_far, (layout){.encoding = encoding, .syntax = SYNTAX_JSON_DOCUMENT});
    try_layout(&so_far, (layout){.encoding = encoding, .syntax = SYNTAX_JSON_LINES});
    if (starts_as_json(text) && has_object_a_line(text))
        return so_far.best;
    if (starts_as_json(text)) {
        try_layout(&so_far, (layout){.encoding = encoding, .syntax = SYNTAX_JSON_DOCUMENT});
        return so_far.best;
    }

    try_tables(&so_far, (layout){.encoding = encoding});
    try_layout(&so_far, (layout){.encoding = encoding, .syntax = SYNTAX_CONSOLE});
    if (!so_far.best.is)
        try_tables(&so_far, (layout){.encoding = encoding, .takes_any_header = true});
    return so_far.best;
}

static bool may_be_console(span head, const glance *seen, const char *path) {
    /* A model's summary is a table too, but one of words and blanks. */
    bool is_data = seen->row_count >= DATA_ROWS && seen->shape.delimiter != ' ' &&
                   seen->shape.delimiter != '|';

    if (starts_as_json(head) || is_data)
        return false;
    return is_named(path, NAMES_OF_LOGS, COUNT_OF(NAMES_OF_LOGS)) ||
           has_any(head, SIGNS_OF_A_JOB, COUNT_OF(SIGNS_OF_A_JOB));
}

static bool deserves_more(span head, const glance *seen, const char *path) {
    if (seen->is == LIKENESS_LOG)
        return seen->first.count < OPENING_POINTS || seen->shape.is_all_held_out;
    if (may_be_console(head, seen, path))
        return true;
    if (!seen->row_count && count_of_byte(head, '\n') >= FEW_LINES)
        return false;
    return seen->row_count < DATA_ROWS &&
           (is_named(path, NAMES_OF_LOGS, COUNT_OF(NAMES_OF_LOGS)) ||
            has_any(head, SIGNS_OF_METRICS, COUNT_OF(SIGNS_OF_METRICS)));
}

/* A job may print megabytes before its first step. The places are fixed, so growth loses none. */
static void probe(recognition *found, int fd, uint64_t file_size, text_encoding encoding,
                  const char *path) {
    excerpt part = {0};

    for (uint64_t offset = MAX_HEAD_BYTES; offset < file_size && !found->error; offset *= 2) {
        found->error = excerpt_read(&part, fd, offset, PROBE_BYTES, encoding);
        found->holds_to = offset + PROBE_BYTES <= file_size ? 2 * offset : 0;

        const uint8_t *feed = memchr(part.text.data, '\n', part.text.size);
        span lines = span_after(part.text, feed ? (size_t)(feed - part.text.data) : 0);
        glance seen =
            glance_at(lines, false, (layout){.encoding = encoding, .syntax = SYNTAX_CONSOLE}, path);
        if (seen.is != LIKENESS_LOG)
            continue;

        found->best = seen;
        found->best.first.count = 0; /* these are not its first points */
        found->holds_to = found->holds_to ? UINT64_MAX : 0;
        break;
    }
    excerpt_free(&part);
}

recognition recognize(int fd, uint64_t file_size, const char *path) {
    excerpt head = {0};
    size_t mark_size, size = FIRST_BYTES;
    recognition found = {.error = excerpt_read(&head, fd, 0, ENCODING_HEAD_BYTES, ENCODING_UTF8)};
    text_encoding encoding = encoding_of(head.bytes, &mark_size);
    bool wants_more = true, is_whole = false;

    for (; wants_more && !is_whole && size <= MAX_HEAD_BYTES && !found.error; size *= GROWTH) {
        is_whole = file_size <= mark_size + size;
        size_t wanted = file_size < mark_size ? 0
                        : is_whole            ? (size_t)(file_size - mark_size)
                                              : size;
        found.error = excerpt_read(&head, fd, mark_size, wanted, encoding);

        found.is_text = !is_binary(head.text);

        bool is_unended = is_whole && excerpt_end_line(&head);
        found.best = found.is_text ? try_all(head.text, is_unended, encoding, path) : (glance){0};

        /* One long line may be a history, or the first of many. */
        bool is_undecided = found.best.needs_whole_file && size < MAX_HEAD_BYTES &&
                            !memchr(head.text.data, '\n', head.text.size);
        bool reads_all = found.best.needs_whole_file && !is_whole && !is_undecided &&
                         file_size <= MAX_HISTORY_BYTES;
        glance of_all =
            reads_all ? glance_at_file(fd, mark_size, found.best.shape, path) : (glance){0};
        found.best = of_all.row_count ? of_all : found.best;
        wants_more = found.is_text && !reads_all &&
                     (is_undecided || deserves_more(head.text, &found.best, path));
    }

    bool probes = wants_more && !is_whole && found.best.is != LIKENESS_LOG &&
                  may_be_console(head.text, &found.best, path);
    found.holds_to = is_whole || (found.best.needs_whole_file && file_size <= MAX_HISTORY_BYTES)
                         ? 0
                         : UINT64_MAX;
    if (probes)
        probe(&found, fd, file_size, encoding, path);
    found.holds_to = found.error ? 0 : found.holds_to;
    excerpt_free(&head);
    return found;
}

/* Holds the fallbacks of server/os against Linux's own calls, where the API tests cannot reach. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/files.h"
#include "os/memory.h"
#include "os/posix/ps.h"
#include "os/terminal.h"

/* The headers hide them from a POSIX build. */
int strverscmp(const char *a, const char *b);
void *memmem(const void *all, size_t all_size, const void *part, size_t part_size);

/* Each number from 0 up gives another text of those letters, the shortest first. */
static span spell(unsigned number, const char *letters, char *text) {
    unsigned base = (unsigned)strlen(letters);
    size_t size = 0;

    for (; number; number = (number - 1) / base)
        text[size++] = letters[(number - 1) % base];
    text[size] = '\0';
    return (span){(const uint8_t *)text, size};
}

static void names_are_ordered_as_on_linux(void **unused) {
    enum { UP_TO_FOUR_LETTERS = 781 };
    char a[8], b[8];

    (void)unused;
    for (unsigned i = 0; i < UP_TO_FOUR_LETTERS * UP_TO_FOUR_LETTERS; i++) {
        spell(i / UP_TO_FOUR_LETTERS, "019a-", a);
        spell(i % UP_TO_FOUR_LETTERS, "019a-", b);
        if (COMPARE(terminal_compare_names(a, b), 0) != COMPARE(strverscmp(a, b), 0))
            fail_msg("\"%s\" and \"%s\"", a, b);
    }
}

static void bytes_are_found_where_memmem_finds_them(void **unused) {
    enum { WHOLES = 2000, PARTS = 100 };
    char all_text[16], part_text[16];

    (void)unused;
    for (unsigned i = 0; i < WHOLES * PARTS; i++) {
        span all = spell(i / PARTS, "\x01\xff", all_text);
        span part = spell(i % PARTS, "\x01\xff", part_text);
        assert_ptr_equal(memory_find(all, part), memmem(all.data, all.size, part.data, part.size));
    }
}

static bool is_free_for_another_process(int fd) {
    pid_t child = fork();
    int status;

    if (child == 0)
        _exit(fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    return status == 0;
}

static void a_lock_keeps_out_this_process_and_others(void **unused) {
    int first = file_open_in_memory(), second = dup(first), other_file = file_open_in_memory();

    (void)unused;
    assert_true(file_try_lock(first));
    assert_false(file_try_lock(second));
    assert_false(is_free_for_another_process(second));
    assert_true(file_try_lock(other_file));

    file_unlock(first);
    assert_true(is_free_for_another_process(second));
    assert_true(file_try_lock(second));
    assert_false(file_try_lock(other_file));

    close(first);
    close(second);
    close(other_file);
}

static void a_known_orphan_stays_in_the_family_with_its_children(void **unused) {
    ps_row rows[] = {{.pid = 10, .parent = 1},
                     {.pid = 11, .parent = 10},
                     {.pid = 13, .parent = 1},
                     {.pid = 14, .parent = 13},
                     {.pid = 15, .parent = 1}};
    pid_t pids[] = {12, 13};
    pid_list found = ps_find_family(&(ps_table){.items = rows, .count = COUNT_OF(rows)},
                                    &(process_family){10, {11, 0}},
                                    &(pid_list){.items = pids, .count = COUNT_OF(pids)});

    (void)unused;
    assert_int_equal(found.count, 2);
    assert_int_equal(found.items[0], 13);
    assert_int_equal(found.items[1], 14);
    list_free(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_ordered_as_on_linux),
        cmocka_unit_test(bytes_are_found_where_memmem_finds_them),
        cmocka_unit_test(a_lock_keeps_out_this_process_and_others),
        cmocka_unit_test(a_known_orphan_stays_in_the_family_with_its_children),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Each case is a printed text and its rows, spelled as `<val> step=1 loss=0.5` with `;` after each.
 */
#include "support.h"

#include <math.h>

#include "formats/text/syntax.h"

typedef struct {
    const char *text, *rows;
} console_case;

static const console_case PAIRS[] = {
    {"iter 10: loss 3.18, time 35.5ms, mfu 10.4%\nstep 20: train loss 1.9, val loss 2.1",
     "step=10 loss=3.18 time=35.5 mfu=10.4;step=20 train loss=1.9 val loss=2.1;"},
    {"2030-01-02T00:00:00Z - root - INFO - step: 7  loss: 2.5  memory: 1.5GiB(6%)  tps: 2,280  "
     "mfu: N/A",
     "@1893542400 step=7 loss=2.5 memory=1.5 tps=2280;"},
    {" iteration  3/  90 | time per iteration (ms): 12.5 | lm loss: 1.2E+01 | "
     "number of nan iterations: 0 |",
     "total_steps=90;step=3 time per iteration (ms)=12.5 lm loss=12 number of nan iterations=0;"},
    {"\033[31mstep: 1 \033[32mloss: 0.5\033[0m", "step=1 loss=0.5;"},
    {"step=1, loss=tensor(0.5, grad_fn=<Mean>), acc=[0.25], tokens=1.2M, eta=0:10:00",
     "step=1 loss=0.5 acc=0.25;"},
    {"step 1 loss nan grad_norm inf", "step=1 loss=nan grad_norm=inf;"},
    {"step 1 loss 0.5 best_loss inf", "step=1 loss=0.5;"},
    {"step 1 loss 0,52", ""},
    {"step：1，loss：0.5", "step=1 loss=0.5;"},
    {"Cost after iteration 100: 0.69", "step=100 Cost=0.69;"},
    {"epoch: 1 step: 300, loss is 2.3", "step=300 epoch=1 loss=2.3;"},
    {"Epoch 2 loss: 0.4, saving a model with acc 0.9", "epoch=2 loss=0.4;"},
    {"step 1 loss 0.5\nstep 2 loss 0.41step 2 loss 0.42", "step=1 loss=0.5;doubt;"},
    {"{'loss': '3.25', 'grad_norm': 'nan', 'epoch': '0.1'}", "epoch=0.1 loss=3.25 grad_norm=nan;"},
    {"step 7: {'a': {'loss': np.float64(0.125), 'x': [1, 2]}, 'name': 'b}'}",
     "step=7 a/loss=0.125;"},
    {"stats {\"iter\": 8, \"mode\": \"val\", \"loss\": 0.5}", "<val> step=8 loss=0.5;"},
    {"{'epoch': 1, 'loss': 0.1", ""},
};

static const console_case COUNTS[] = {
    {"0 val 10.951\n0 train 10.935", "step=0 val=10.951;step=0 train=10.935;"},
    {"[5]\ttrain-rmse:0.5\teval-rmse:0.6", "step=5 train-rmse=0.5 eval-rmse=0.6;"},
    {"Epoch: [3][100/5005]\tLoss 2.1 (2.3)", "step=100 epoch=3 Loss=2.1;"},
    {"Train: 4 [ 50/1251 (  4%)]  Loss: 6.9 (6.93)", "step=50 epoch=4 Loss=6.9;"},
    {"[2/25][10/1583] Loss_D: 1.9", "step=10 epoch=2 Loss_D=1.9;"},
    {"[1,  2000] loss: 2.2", "step=2000 epoch=1 loss=2.2;"},
    {"epoch 002:  10 / 487 loss=4.5, num_updates=497", "step=497 epoch=2 loss=4.5;"},
    {"02/13 16:01:00 - INFO - Epoch(train) [1][50/69] loss: 0.5", "step=50 epoch=1 loss=0.5;"},
    {"Epoch 1\n---------\nloss: 2.5  [ 64/600]", "step=64 epoch=1 loss=2.5;"},
    {"epoch: 100\nstep 1 loss 0.5", "step=1 loss=0.5;"},
    {"batch 90/100 loss 0.5\nbatch 10/100 loss 0.4", "step=90 loss=0.5;step=110 loss=0.4;"},
    {"[rank3]: step 1 loss 0.5\n[rank0]: step 1 loss 0.6\n[rank3]: step 2 loss 0.4",
     "step=1 loss=0.5;step=2 loss=0.4;"},
    {"0: step 1 loss 0.5\n1: step 1 loss 0.6\n1: val loss 0.625", "step=1 loss=0.5;"},
    {"100: loss 0.5\n200: loss 0.4", "step=100 loss=0.5;step=200 loss=0.4;"},
};

static const console_case HELD_OUT[] = {
    {"Step 1000, Loss: 3.1\nValidation Step 1000, Loss: 3.2",
     "step=1000 Loss=3.1;<val> step=1000 Loss=3.2;"},
    {"Step 1000, Loss: 3.1\nValidation Step 10, Loss: 3.2", "step=1000 Loss=3.1;"},
    {"Epoch 2 | train: loss 0.5 | val: loss 0.6", "epoch=2 loss=0.5;<val> epoch=2 loss=0.6;"},
    {"Epoch 0/4\ntrain Loss: 0.512 Acc: 0.7\nval Loss: 0.625 Acc: 0.6\nBest val Acc: 0.625",
     "total_steps=4;epoch=0 train Loss=0.512 Acc=0.7;<val> epoch=0 val Loss=0.625 Acc=0.6;"},
    {"Test: [10/196] Loss 1.2 (1.3)\nAcc@1 50.125 (50.0)\n * Acc@1 51.125", "<test> Acc@1=51.125;"},
    {"Test set: Average loss: 0.0512, Accuracy: 9800/10000 (98%)",
     "<test> Average loss=0.0512 Accuracy=98;"},
    {"Epoch(val) [1][10/20] loss: 0.5\nEpoch(val) [1][20/20] top1: 70.5",
     "<val> epoch=1 top1=70.5;"},
};

static const console_case BARS[] = {
    {"Epoch 1/2\n\r1/2 ━━ 1s 2s/step - loss: 5.5\b\b\r2/2 ━━ 0s 1ms/step - loss: 4.5\b\b"
     "\r2/2 ━━ 3s 9ms/step - loss: 4.5 - val_loss: 3.5",
     "total_steps=2;epoch=1 loss=4.5 val_loss=3.5;"},
    {"Epoch 1/2\n2/2 [==] - ETA: 0s - loss: 5.5\nEpoch 00000: early stopping\n"
     "2/2 [==] - 1s 2ms/step - loss: 4.5\n9/9 [==] - 1s 2ms/step - loss: 0.5",
     "total_steps=2;epoch=1 loss=4.5;"},
    {"Epoch 1/2\n2/2 ━━ 0s 1ms/step - loss: 4.5\nEpoch 1: saving model\n"
     "2/2 ━━ 3s 9ms/step - loss: 4.5 - val_loss: 3.5",
     "total_steps=2;epoch=1 loss=4.5;epoch=1 val_loss=3.5;"},
    {"Epoch 3/9\n30s - loss: 1.5 - acc: 0.5", "total_steps=9;epoch=3 loss=1.5 acc=0.5;"},
    {"\r 50%|# | 1/2 [00:01<00:01, 1it/s, loss=0.5]\r 50%|# | 1/2 [00:01<00:01, 1it/s, loss=0.4]"
     "\r100%|##| 2/2 [00:02<00:00, 1it/s, loss=0.4]\n 33%|# | 1/3 [00:01<00:01, 1it/s, loss=0.9]\n"
     " 50%|# | 1/2 [00:01<00:01, 1it/s, loss=0.3]",
     "step=1 loss=0.5;step=2 loss=0.4;step=3 loss=0.3;"},
    {"Epoch 0: 100%|#| 2/2 [00:02<00:00, 1it/s, v_num=0, loss=0.4]\r"
     "Epoch 0: 100%|#| 2/2 [00:02<00:00, 1it/s, v_num=0, loss=0.4, val_loss=0.6]\r"
     "Epoch 1:   0%| | 0/2 [00:00<?, ?it/s, v_num=0, loss=0.4, val_loss=0.6]\r"
     "Epoch 1:  50%|#| 1/2 [00:01<00:01, 1it/s, v_num=0, loss=0.3, val_loss=0.6]",
     "step=2 epoch=0 loss=0.4;step=2 epoch=0 val_loss=0.6;step=1 epoch=1 loss=0.3;"},
    {" 50%|# | 1/2 [00:01<00:01, 1it/s]{'loss': 0.5, 'epoch': 1.0}", "epoch=1 loss=0.5;"},
    {" 50%|# | 1/2 [00:01<00:01, 1it/s, loss=0.1", ""},
    {"step 100 loss 0.5\nEpoch 1: 50%|# | 1/2 [00:01<00:01, 1it/s, loss=0.4]",
     "step=100 loss=0.5;"},
    {"Validating: 50%|# | 1/2 [00:01<00:01, 1it/s, loss=0.5]", ""},
};

static const console_case TABLES[] = {
    {"----------\n| rollout/ |   |\n|    ep_rew_mean | 2.5 |\n| time/ |  |\n"
     "|    total_timesteps | 128 |\n----------",
     "rollout/ep_rew_mean=2.5 time/total_timesteps=128;"},
    {"----------\n| lr | 0.1 |\n| loss_weight | 2 |\n----------", ""},
    {"  Epoch  GPU_mem  box_loss  Size\n\r  1/9  2.5G  1.5  640:  50%|# | 1/2 [00:01<00:01, 1it/s]"
     "\r  1/9  2.5G  1.25  640: 100%|##| 2/2 [00:02<00:00, 1it/s]\n  all 8 9 0.1 0.2 0.3 0.4",
     "epoch=1 GPU_mem=2.5 box_loss=1.25 Size=640;<val> epoch=1 P=0.1 R=0.2 mAP50=0.3 "
     "mAP50-95=0.4;"},
    {"Starting\nepoch  train loss  time\n0  0.5  00:12", "epoch=0 train loss=0.5;"},
};

/* None of these makes a row, even in a log that has a `loss`. */
static const char *const OTHER_LINES[] = {
    "saving best model with loss 0.3125",
    "Epoch 00005: val_loss improved from 0.5125 to 0.4125",
    "Epoch 0, global step 9: 'val_loss' reached 0.4512 (best 0.4512)",
    "Best epoch 3, loss 0.1234",
    "Resuming from step 0, loss 0.1234",
    "Early stopping, best iteration is:\n[50]\tloss: 0.1234",
    "Namespace(epoch=1, loss=0.1234)",
    "Criterion(step=1, loss=0.1234)",
    "{'epoch': 9, 'seed': 1, 'aux_loss': 0.5, 'amp': True}",
    "  \"aux_loss\": 0.125,",
    "  loss_scale ........ 1024",
    "  loss   =   0.1234",
    "lr: 0.1",
    "loss: 1.0",
    "cls_loss_factor: 0.125",
    "best_loss: inf",
    "  File \"a.py\", line 3, in f\n    loss = 0.1234",
    "WARNING: step 1 loss nan",
    "ValueError: step 0 loss nan",
    "Checking for nan in loss at step 3",
    "step 3 nan iterations: 0",
    "step=10, skipped=0, lr=[0.001]",
    "Total params: 1,234",
    "torch 2.1.0 on 127.0.0.1:8000",
    "4 packets transmitted, 4 received, 0% packet loss, time 3004ms",
    "In step 3 we saw that the loss 0.125 was low.",
};

static void spell_row(void *owner, const row *made) {
    if (made->held_out)
        buffer_printf(owner, "<%s> ", made->held_out);
    if (made->time > 0)
        buffer_printf(owner, "@%.0f ", made->time);
    for (size_t i = 0; i < made->fields.count; i++) {
        field each = made->fields.items[i];
        buffer_printf(owner, "%s=%g%c", each.of->name, isnan(each.value) ? NAN : each.value,
                      i + 1 < made->fields.count ? ' ' : ';');
    }
}

static void spell_doubt(void *owner, uint64_t line, const char *cause) {
    (void)line, (void)cause;
    buffer_puts(owner, "doubt;");
}

static void spell_setting(void *owner, hparam setting) {
    buffer_printf(owner, "%s=%g;", setting.name, setting.number);
    free(setting.name);
}

/* Each piece is a copy of its own size, so that the sanitizer sees a read past its end. */
static size_t read_piece(void *state, rows *into, span piece) {
    uint8_t *copy = must_alloc(piece.size ? piece.size : 1);

    memcpy(copy, piece.data, piece.size);
    size_t taken = console_syntax.read(state, &(layout){0}, into, (span){copy, piece.size});
    free(copy);
    return taken;
}

/* The caller frees the result. */
static char *rows_of(span text, size_t cut) {
    buffer spelled = {0};
    rows into = {.taker = {&spelled, spell_row, spell_doubt, spell_setting}, .path = "out"};
    void *state = must_zalloc(1, console_syntax.state_size);

    span rest = span_after(text, read_piece(state, &into, (span){text.data, cut}));
    assert_int_equal(read_piece(state, &into, rest), rest.size);
    console_syntax.free_state(state);
    free(state);
    rows_free(&into);
    return buffer_take(&spelled);
}

static void expect_at_every_cut(const char *text, const char *wanted) {
    char *ended = must_format("%s\n", text);

    for (size_t cut = 0; cut <= strlen(ended); cut++) {
        char *found = rows_of(span_of(ended), cut);
        if (strcmp(found, wanted) != 0)
            fail_msg("%s, cut at %zu, gave %s and not %s", text, cut, found, wanted);
        free(found);
    }
    free(ended);
}

static void expect_cases(const console_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        expect_at_every_cut(cases[i].text, cases[i].rows);
}

static void pairs_and_dicts_keep_their_names(void **state) {
    (void)state;
    expect_cases(PAIRS, COUNT_OF(PAIRS));
}

static void the_step_and_the_epoch_are_found_in_any_form(void **state) {
    (void)state;
    expect_cases(COUNTS, COUNT_OF(COUNTS));
}

static void held_out_results_are_marked_and_their_batches_left_out(void **state) {
    (void)state;
    expect_cases(HELD_OUT, COUNT_OF(HELD_OUT));
}

static void a_bar_gives_each_value_once(void **state) {
    (void)state;
    expect_cases(BARS, COUNT_OF(BARS));
}

static void printed_tables_give_rows(void **state) {
    (void)state;
    expect_cases(TABLES, COUNT_OF(TABLES));
}

static void other_lines_give_no_row(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(OTHER_LINES); i++) {
        char *in_log = must_format("step 5 loss 0.5\n%s", OTHER_LINES[i]);
        expect_at_every_cut(OTHER_LINES[i], "");
        expect_at_every_cut(in_log, "step=5 loss=0.5;");
        free(in_log);
    }
}

static void add_damaged_part(buffer *text, dice *from) {
    static const struct {
        const console_case *cases;
        size_t count;
    } GROUPS[] = {{PAIRS, COUNT_OF(PAIRS)},
                  {COUNTS, COUNT_OF(COUNTS)},
                  {HELD_OUT, COUNT_OF(HELD_OUT)},
                  {BARS, COUNT_OF(BARS)},
                  {TABLES, COUNT_OF(TABLES)}};
    size_t group = roll_below(from, COUNT_OF(GROUPS));
    span part = span_of(GROUPS[group].cases[roll_below(from, GROUPS[group].count)].text);

    part = span_after(part, roll_below(from, 2) ? roll_below(from, part.size) : 0);
    buffer_append(text, part.data, roll_below(from, part.size + 1));
    if (roll_below(from, 2))
        buffer_putc(text, (char)(roll_below(from, 2) ? '\n' : roll_bits(from)));
}

static void damaged_text_reads_the_same_in_any_pieces(void **state) {
    dice from = {1};

    (void)state;
    for (int round = 0; round < 3000; round++) {
        buffer text = {0};
        for (int i = 0; i < 12; i++)
            add_damaged_part(&text, &from);
        buffer_putc(&text, '\n');

        char *whole = rows_of(buffer_span(&text), 0);
        char *cut = rows_of(buffer_span(&text), roll_below(&from, text.size));
        assert_string_equal(whole, cut);
        free(whole);
        free(cut);
        buffer_free(&text);
    }
}

int console_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_and_dicts_keep_their_names),
        cmocka_unit_test(the_step_and_the_epoch_are_found_in_any_form),
        cmocka_unit_test(held_out_results_are_marked_and_their_batches_left_out),
        cmocka_unit_test(a_bar_gives_each_value_once),
        cmocka_unit_test(printed_tables_give_rows),
        cmocka_unit_test(other_lines_give_no_row),
        cmocka_unit_test(damaged_text_reads_the_same_in_any_pieces),
    };
    return cmocka_run_group_tests_name("console", tests, NULL, NULL);
}

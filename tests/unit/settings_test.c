#include "formats/text/settings.h"
#include "support.h"

static void put_setting(buffer *out, const hparam *each) {
    buffer_printf(out, "%s%s=", out->size ? " " : "", each->name);
    if (each->type == HPARAM_TEXT)
        buffer_printf(out, "'%s'", each->text);
    else if (each->type == HPARAM_NUMBER)
        buffer_printf(out, "%g", each->number);
    else
        buffer_puts(out, each->type == HPARAM_NULL ? "null" : each->number != 0 ? "yes" : "no");
}

static void expect_of_bytes(span text, const char *wanted) {
    hparam_list found = {0};
    buffer spelled = {0};

    settings_read(text, &found);
    for (size_t i = 0; i < found.count; i++)
        put_setting(&spelled, &found.items[i]);
    assert_string_equal(buffer_text(&spelled), wanted);
    buffer_free(&spelled);
    hparams_free(&found);
}

static void expect(const char *text, const char *wanted) {
    expect_of_bytes(span_of(text), wanted);
}

static void scalars_get_their_types(void **state) {
    (void)state;
    expect("a: 1e-05\nb: true\nc: False\nd: None\ne: null\nf:\ng: -.inf\nh: adam\n",
           "a=1e-05 b=yes c=no d=null e=null f=null g=-inf h='adam'");
    expect("a: '12'\nb: !!str 3\nc: !!float '2'\nd: none\ne: ''\n",
           "a='12' b='3' c=2 d='none' e=''");
    expect("a: 007\nb: 12e45678\nc: 12345678901234567891\nd: 1.2.3\n",
           "a='007' b='12e45678' c='12345678901234567891' d='1.2.3'");
}

static void only_plain_scalars_are_taken(void **state) {
    (void)state;
    expect("net: &n\n  enc: {depth: 3}\n  act: relu\nseed: 1\n",
           "net/act='relu' net/enc/depth=3 seed=1");
    expect("a: &x 1\nb: *x\nc: [1, {d: 2}]\n? [k]\n: 3\n<<: {e: 4}\nz: 5\n", "a=1 z=5");
    expect("m: !!python/object:a.B\n  x: 1\nf: !!python/name:a.f ''\nz: 2\n", "z=2");
    expect("wandb_api_key: abc\ndb: {password: x}\neos_token: e\n", "eos_token='e'");
    expect("- a: 1\n", "");
    expect("", "");
}

static void json_is_read_as_python_writes_it(void **state) {
    (void)state;
    expect("\t{\n\t\"a\":\tNaN,\n\t\"b\": {\n\t\t\"c\":-Infinity\n\t}\n}", "a=nan b/c=-inf");
    expect("{\"a\":\"\\ud83d\\ude00 \\/ \\\\ud83d\",\"b\":null}",
           "a='\U0001f600 / \\ud83d' b=null");
}

static void what_stands_before_an_error_is_kept(void **state) {
    (void)state;
    expect("a: 1\nb: 2\n@c: 3\n", "a=1 b=2");
    expect("{\"a\": 1, \"b\": \"cu", "a=1");
    expect("a: 1\nb: caf\xe9\x01\nc: 2\n", "a=1 b='caf\ufffd\ufffd' c=2");
}

static void a_text_that_is_cut_anywhere_gives_no_other_value(void **state) {
    const char *const texts[] = {"lr: 0.00125\nnet: {act: \"relu\", wide: true}\nname: run 12\n",
                                 "{\"lr\": 0.00125, \"net\": {\"act\": \"relu\"}, \"n\": 1200}"};
    (void)state;

    for (size_t t = 0; t < COUNT_OF(texts); t++) {
        hparam_list whole = {0};
        settings_read(span_of(texts[t]), &whole);
        for (size_t size = 0; size < strlen(texts[t]); size++) {
            hparam_list part = {0};
            settings_read((span){(const uint8_t *)texts[t], size}, &part);
            hparam_list both = {0};
            hparams_merge(&both, &whole);
            hparams_merge(&both, &part);
            assert_true(hparams_equal(&both, &whole));
            hparams_free(&both);
            hparams_free(&part);
        }
        hparams_free(&whole);
    }
}

static void every_encoding_gives_the_same(void **state) {
    static const char little[] = "\xff\xfez\0:\0 \0\x3d\xd8\0\xde\r\0\n\0";
    static const char big[] = "\xfe\xff\0z\0:\0 \xd8\x3d\xde\0\0\n";
    (void)state;

    expect("\ufeffz: \U0001f600\r\n", "z='\U0001f600'");
    for (size_t mark = 0; mark <= 2; mark += 2) {
        expect_of_bytes(span_after((span){(const uint8_t *)little, sizeof little - 1}, mark),
                        "z='\U0001f600'");
        expect_of_bytes(span_after((span){(const uint8_t *)big, sizeof big - 1}, mark),
                        "z='\U0001f600'");
    }
}

static void depth_size_and_count_are_bounded(void **state) {
    hparam_list found = {0};
    buffer text = {0};
    (void)state;

    buffer_printf(&text, "a: 1\nlong: x%0*d\n", MAX_SETTING_VALUE_BYTES, 0);
    buffer_puts(&text, "d: {d: {d: {d: {d: {d: {d: {e: 2, d: {f: 3}}}}}}}}\nz: ");
    for (int i = 0; i < 100000; i++)
        buffer_putc(&text, '[');
    expect(buffer_text(&text), "a=1 d/d/d/d/d/d/d/e=2");

    text.size = 0;
    for (int i = 0; i < MAX_HPARAMS_PER_FILE + 5; i++)
        buffer_printf(&text, "k%05d: 1\n", i);
    settings_read(buffer_span(&text), &found);
    assert_int_equal(found.count, MAX_HPARAMS_PER_FILE);
    hparams_free(&found);
    buffer_free(&text);
}

static void a_value_alone_is_read_as_python_prints_it(void **state) {
    const char *const values[] = {"1e-05", "True\n", "None", "(224, 224)", ""};
    buffer spelled = {0};
    (void)state;

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        hparam entry = settings_from_text("v", span_of(values[i]));
        put_setting(&spelled, &entry);
        free(entry.name);
        free(entry.text);
    }
    assert_string_equal(buffer_text(&spelled), "v=1e-05 v=yes v=null v='(224, 224)' v=''");
    buffer_free(&spelled);
}

static void files_of_settings_are_known_by_their_names(void **state) {
    const char *const wanted[] = {"hparams.yaml", "Args.YAML", "opt.yml", "params.json"};
    const char *const others[] = {"meta.yaml",
                                  "data.yaml",
                                  "tokenizer_config.json",
                                  "config.py",
                                  "trainer_state.json",
                                  "all_results.json",
                                  "config",
                                  ".json"};
    (void)state;

    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_true(settings_is_file(wanted[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(settings_is_file(others[i]));
}

int settings_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_get_their_types),
        cmocka_unit_test(only_plain_scalars_are_taken),
        cmocka_unit_test(json_is_read_as_python_writes_it),
        cmocka_unit_test(what_stands_before_an_error_is_kept),
        cmocka_unit_test(a_text_that_is_cut_anywhere_gives_no_other_value),
        cmocka_unit_test(every_encoding_gives_the_same),
        cmocka_unit_test(depth_size_and_count_are_bounded),
        cmocka_unit_test(a_value_alone_is_read_as_python_prints_it),
        cmocka_unit_test(files_of_settings_are_known_by_their_names),
    };
    return cmocka_run_group_tests_name("settings", tests, NULL, NULL);
}

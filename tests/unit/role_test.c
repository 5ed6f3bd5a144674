#include "base/text.h"
#include "sample/role.h"
#include "support.h"

/* Tags have commas between them. */
static void expect_role(sample_kind kind, tag_role role, direction better, const char *tags) {
    char *copy = must_strdup(tags), *rest = copy;

    for (const char *tag; (tag = text_take_part(&rest, ","));) {
        tag_meaning got = role_guess(tag, kind);
        if (got.role != role || got.better != better)
            fail_msg("%s has role %d and direction %d", tag, got.role, got.better);
    }
    free(copy);
}

static void expect_split(data_split split, const char *tags) {
    char *copy = must_strdup(tags), *rest = copy;

    for (const char *tag; (tag = text_take_part(&rest, ","));) {
        if (role_guess(tag, KIND_SCALAR).split != split)
            fail_msg("%s has another split", tag);
    }
    free(copy);
}

static void scalars_get_the_role_that_their_names_say(void **state) {
    (void)state;
    expect_role(KIND_SCALAR, ROLE_LOSS, BETTER_LOWER,
                "loss,Loss/train,train_loss_step,lm loss,logloss,lossD,MSELoss,cross_entropy,nll,"
                "Losses/Value Loss,train/policy_gradient_loss,loss/mse,loss/weighted,kl_loss,cost,"
                "evaluation_loss_vs_iterations,epoch_loss,lr_0.1/loss,loss/grad,loss_ms_ssim,"
                "ppl_loss,weight_decay_loss,loss_scale_0,learning_rate_0.01/loss,val_nll");
    expect_role(KIND_SCALAR, ROLE_SCORE, BETTER_HIGHER,
                "rollout/ep_rew_mean,val/mAP,val_acc1,mIoU,metrics/mAP_0.5:0.95,BinaryF1Score,"
                "loss/accuracy,charts/episodic_return,valAUC,Environment/Cumulative Reward");
    expect_role(KIND_SCALAR, ROLE_SCORE, BETTER_LOWER,
                "val_mse,epoch_mae,lm loss validation ppl,test/wer,top1_error,fid_score");
    expect_role(KIND_SCALAR, ROLE_GRADIENT, BETTER_NEITHER,
                "grad_norm,grad-norm,train/gnorm,grad_norm/loss_head,GradNorm,weights/fc1/grad");
    expect_role(KIND_SCALAR, ROLE_LEARNING_RATE, BETTER_NEITHER,
                "lr,LR,lr-AdamW,x/lr0,epoch_learning_rate,Policy/Learning Rate,losses/lr");
    expect_role(KIND_SCALAR, ROLE_COUNTER, BETTER_NEITHER,
                "epoch,train/epoch,train/num_input_tokens_seen,time/total_timesteps,global_step");
    expect_role(KIND_SCALAR, ROLE_SPEED, BETTER_HIGHER,
                "global_step/sec,time/fps,eval/samples_per_second,charts/SPS,tokens/s");
    expect_role(KIND_SCALAR, ROLE_SPEED, BETTER_LOWER, "eval/runtime,data_time,batch_cost");
    expect_role(KIND_SCALAR, ROLE_SYSTEM, BETTER_NEITHER,
                "system/throttled,perf/gpu_util_percent0");
    expect_role(KIND_SCALAR, ROLE_WEIGHT, BETTER_NEITHER, "params-norm,fc/weights/summaries/max");
    expect_role(KIND_SCALAR, ROLE_NONE, BETTER_NEITHER,
                ",x,loss_scale,loss-scale,opt/grad_scale,losses/approx_kl,losses/entropy,epoch_foo,"
                "foo_step,losses/explained_variance,lr-Adam-momentum,hp_metric,Policy/Beta,"
                "rollout/cost,Metrics/EpCost,ce_weight,nll_std");
}

static void distributions_are_the_parts_of_a_network(void **state) {
    (void)state;
    expect_role(KIND_HISTOGRAM, ROLE_WEIGHT, BETTER_NEITHER,
                "dense/kernel_0,fc1.weight,weights/0.bias,output.weight,mlp/head/kernel/histogram");
    expect_role(KIND_HISTOGRAM, ROLE_GRADIENT, BETTER_NEITHER,
                "gradients/fc1.weight,fc1.weight.grad,dense/bias/gradient,grads/head");
    expect_role(KIND_TENSOR, ROLE_ACTIVATION, BETTER_NEITHER,
                "activations/0,act1/output,Wx_plus_b/pre_activations,layer1/layer1/outputs");
    expect_role(KIND_TEXT, ROLE_NONE, BETTER_NEITHER, "loss,weights");
}

static void splits_are_whole_words(void **state) {
    (void)state;
    expect_split(SPLIT_TRAIN, "train/loss,Loss/train,trainloss,training_acc");
    expect_split(SPLIT_VALIDATION, "val_loss,eval/loss,train/val_loss,lm loss validation,ValidAcc");
    expect_split(SPLIT_TEST, "test_acc,Loss/test");
    expect_split(SPLIT_NONE, "value_loss,interval,latest,retrieval/loss");
}

static void a_tag_of_any_length_is_judged_by_its_end(void **state) {
    buffer tag = {0};

    (void)state;
    for (int i = 0; i < 1000; i++)
        buffer_puts(&tag, "a1/");
    buffer_puts(&tag, "loss");
    expect_role(KIND_SCALAR, ROLE_LOSS, BETTER_LOWER, buffer_text(&tag));
    buffer_free(&tag);
}

int role_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_get_the_role_that_their_names_say),
        cmocka_unit_test(distributions_are_the_parts_of_a_network),
        cmocka_unit_test(splits_are_whole_words),
        cmocka_unit_test(a_tag_of_any_length_is_judged_by_its_end),
    };
    return cmocka_run_group_tests_name("role", tests, NULL, NULL);
}

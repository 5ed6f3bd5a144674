# make bench-growth    a load and a new point, in logs of each shape at N and at 10 N;
#                      SHAPES="tags files" picks some

.PHONY: bench-growth

bench-growth: all $(addprefix $(LOGS)/,tags20k tags200k sweep500 sweep hparams200 hparams2k \
		$(foreach name,files restarts starts nans curve,$(name) $(name)-x10))
	@node tests/bench/growth.js $(BUILD)/tailboard $(LOGS) $(SHAPES)

# The model sharded over the GPUs, for one that fits none of them; set --num_processes to their number.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
num_machines: 1
num_processes: 4
fsdp_config:
  fsdp_version: 2
  fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
  fsdp_reshard_after_forward: true
  fsdp_cpu_ram_efficient_loading: true
  fsdp_offload_params: false
  # With sharded state, the trainer saves no adapter that `ccs translate` can load.
  fsdp_state_dict_type: FULL_STATE_DICT

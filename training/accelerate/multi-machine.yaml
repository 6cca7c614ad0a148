# Launch on every machine with its own --machine_rank, and with --main_process_ip set to the first one's address.
# num_processes counts the GPUs of all machines. They must share the output folder.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 16
machine_rank: 0
main_process_ip: 127.0.0.1
main_process_port: 29500
rdzv_backend: static
same_network: true

# A copy of the model on each GPU; set --num_processes to their number. Without GPUs, the processes share the CPU.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
main_process_ip: 127.0.0.1

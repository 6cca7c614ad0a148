# The paper's classifier (its Appendix B): two GPUs, batches of one, 32 accumulated.
model_name_or_path: meta-llama/Llama-3.1-8B
output_dir: runs/classifier-paper
corpora: [risawoz]
test_corpus: risawoz
spans: awesome-align
num_train_epochs: 6
learning_rate: 1.0e-4
per_device_train_batch_size: 1
gradient_accumulation_steps: 32
gradient_checkpointing: true
lora_r: 8
lora_alpha: 16
lora_dropout: 0.0
window: 2048
bf16: true

# The paper's method at CPU size, as the validity benchmark's baseline: aligned spans, no wrong translations.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
output_dir: runs/classifier-plain
corpora: [risawoz]
spans: awesome-align
num_train_epochs: 2
learning_rate: 1.0e-3
bf16: true

- corpus: challenge
  name: Reference
  file: reference
  model: model-written
  paradigm: reference
  description: Written together with the Chinese by a language model.
- corpus: challenge
  name: LLM, whole dialogues
  file: challenge/whole-dialogue.jsonl
  model: the language model that labelled the corpus
  paradigm: d2d
  description: Model-translated a dialogue at a time from the plain source, without sight of labels or references.
- corpus: challenge
  name: LLM, isolated utterances
  file: challenge/isolated-utterances.jsonl
  model: the language model that labelled the corpus
  paradigm: s2s
  description: Model-translated as single utterances in shuffled order, without sight of labels or references.
- corpus: risawoz
  name: Reference
  file: reference
  model: human translators
  paradigm: reference
  description: X-RiSAWOZ's human English.
- corpus: risawoz
  name: LLM, whole dialogues
  file: risawoz/whole-dialogue.jsonl
  model: the language model that labelled the corpus
  paradigm: d2d
  description: Model-translated a dialogue at a time from the plain source, without sight of labels or references.
- corpus: risawoz
  name: LLM, isolated utterances
  file: risawoz/isolated-utterances.jsonl
  model: the language model that labelled the corpus
  paradigm: s2s
  description: Model-translated as single utterances in shuffled order, without sight of labels or references.
- corpus: crosswoz
  name: Reference
  file: reference
  model: human post-editors
  paradigm: reference
  description: DSTC9's human post-edit of the Google Translate output.
- corpus: crosswoz
  name: Google Translate
  file: google
  model: Google Translate
  paradigm: s2s
  description: The output published for DSTC9 in 2020.

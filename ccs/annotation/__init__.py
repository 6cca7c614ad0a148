"""Zero pronouns and chains for new dialogues, and agreement between sets of labels."""

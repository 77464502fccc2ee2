"""How good is the model, really?"""

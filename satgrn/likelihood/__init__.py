"""How data arise from a network: `binary` states that step, `levels` that drift, or single `cells`.

Each is a `fitted.Likelihood`, whose fit gives draws of networks and the data as the model reads them.
"""

"""How a run's time is shared out.

Each figure is a phase's share of the time that its parent has left when the phase begins. Phases are in
running order, and what one does not use goes to the next. The share of an estimate holds only under a limit
that the user gives: see `Run.estimating`.
"""


class Solve:
    SEARCH = 0.9
    PLAIN = 0.5  # Of SEARCH, if there are preferences. They share the rest evenly.
    ONE_ATTRACTOR, COHERENT = 0.6, 0.5  # Of the preference for coherency.
    STEADY_SAMPLES, SUPPORT = 0.1, 0.7
    IMPACT = 0.15


class Solving:
    """The best network under a posterior, within Solve.SEARCH."""

    ALLOWED_RULES, WITHIN_LIMIT = 0.2, 0.3
    FIT, FIT_IF_COUPLED = 0.8, 0.4
    PILOT, INITIALISE, REINITIALISE = 0.3, 0.6, 0.4  # Of FIT.
    PERFECT_FIT = 0.6
    REJECTION, VALID_START, CONDITIONING = 0.3, 0.4, 0.75
    GUARDED_PILOT, GUARDED_CHAINS = 0.15, 0.7  # Of CONDITIONING.


class Coupled:
    """Any search for a best network whose genes are coupled."""

    HEURISTICS, HEURISTICS_IF_LARGE = 0.7, 0.95
    ANNEALING, FIRST_PROOF = 0.7, 0.2  # Of HEURISTICS.
    ANY_NETWORK = 0.8
    WITHOUT_ESCAPES = 0.3


class Stating:
    """Any search for a best network under statements."""

    MODE, CHAINS, NOISY = 0.75, 0.9, 0.05  # Of Solve.SEARCH or Deciding.DRAWS, for a posterior.
    FEWEST, SIMPLIFYING, TIES = 0.85, 0.5, 0.06  # Where there are no transitions.
    SYNCHRONOUS_TIES = 0.025  # Their proof seldom ends.
    TRUSTING, ANY_NETWORK, FIRST_TRY, ANNEALING = 0.5, 0.5, 0.5, 0.8
    EACH_DEPTH, DIAGRAM = 0.3, 0.6  # Of any try.
    ONE_NETWORK = 0.1
    SETS = 0.7  # Of the search for one network's full states.


class Scoring:
    VERDICTS = 0.7
    STATEMENTS = 0.7  # Of VERDICTS.
    PROPERTIES = 0.5  # Of what is left of VERDICTS, where mutants are still to be followed.
    TOGETHER = 0.1  # Of a default limit. The fewest mismatches of a model that fails are seldom proved.


class Counting:
    FEWEST, DIAGRAM = 0.8, 0.7
    BRIEF_LISTING, ONE_FILLING, RELAXATION, PILOT, MODEL_COUNTING, LISTING = 0.15, 0.2, 0.2, 0.5, 0.5, 0.7
    REJECTION = 0.3  # Of PILOT, before splitting.


class Sampling:
    BRIEF_LISTING, REJECTION, LISTING, LAST_LISTING = 0.15, 0.6, 0.3, 0.9
    WALK = 0.9


class Shares:
    """Support among the consistent networks, within Solve.SUPPORT."""

    COUNTING, BRIEF_LISTING, SAMPLE = 0.7, 0.3, 0.3


class Explain:
    CONFLICT, EACH_REPAIR = 0.7, 0.5
    ONE_QUESTION = 0.02  # Of CONFLICT, in a first round. What that leaves open gets all of it.


class Encode:
    FEWEST, BEST, CANDIDATES = 0.6, 0.7, 0.7


class Deciding:
    """predict, reach, suggest and control."""

    DRAWS = 0.7
    DRAWS_FOR_REACH = 0.6
    DRAWS_FOR_CONTROL = 0.5
    BEFORE_STATES = 0.8  # Of DRAWS, under statements.
    FOLLOWING, FATES, PROOFS = 0.55, 0.5, 0.2
    FINALISTS = 0.6
    LISTING = 0.3  # Of DRAWS. A posterior shares them out as in Mode.
    BACKBONE, BACKBONE_OF_STATES = 0.9, 0.25
    WITNESS = 0.5  # Of BACKBONE.


class Revise:
    PLAIN = 0.5  # If there are preferences. They share the rest evenly.
    SEARCH, BEFORE_NEW_GENES = 0.9, 0.5
    CLEAN, CHAINS, CHAINS_IF_COUPLED = 0.1, 0.9, 0.5  # Of SEARCH.
    PILOT, FRESH, EACH_FIT = 0.25, 0.2, 0.5  # Of CHAINS.
    NEAREST, RIVALS = 0.8, 0.4  # Of SEARCH.
    GENE_BY_GENE, NEW_GENES = 0.4, 0.5  # Of NEAREST.
    SINGLE_EDITS = 0.6  # Of NEAREST, as are the next two.
    SEVERAL_EDITS = 0.4
    ONE_GENE = 0.5
    ONCE_MENDED = 0.05  # Of a default limit, for NEAREST and for RIVALS. Their proofs seldom end later.
    CONDITIONING = 0.8  # Of what the solver leaves of SEARCH.
    AS_GIVEN = 0.03  # For the mismatches of the unrevised model under statements, whose proof may not end.
    AS_GIVEN_ON_SERIES = 0.5
    NEW_RULES = 0.85

"""Decentralised learners. Each object is one player, who sees only its own observations."""

from . import tools as tools
from .collision.beacon.player import BEACON
from .collision.matchmaker import Matchmaker
from .collision.musical_chairs import MusicalChairs
from .collision.rho_rand import RhoRand
from .collision.rota import RotaIMED
from .collision.selfish import Selfish
from .collision.settler import SettlerIMED
from .collision.sic_mmab import SICMMAB
from .collision.top_m import MCTopM, RandTopM
from .collision.total_thompson import TotalThompson
from .factored.diagonal_thompson import DiagonalThompson
from .factored.linear_thompson import LinearThompson
from .factored.llr import LLR
from .factored.mats import MATS
from .factored.mauce import MAUCE
from .factored.relayed_mats import RelayedMATS
from .factored.tacit_thompson import TacitThompson
from .independent.lenient import LenientQ
from .independent.q_learning import FMQ, HystereticQ, IndependentQ
from .index_agent import IndexAgent
from .recommendation import recommended
from .table.explore_then_commit import MDSEE, DisCo
from .table.greedy import EpsilonGreedy, Greedy
from .table.heavy_tails.robust import MHTDSEE, MRUCB, MRUCBIntervals
from .table.imed import IMED
from .table.intervals import MUCBIntervals
from .table.kl_ucb import KLUCB, RoundRobinKLUCB
from .table.markov_imed import MarkovIMED
from .table.markov_kl_ucb import KLUCBMC, TVKLUCB
from .table.pooled_imed import PooledIMED
from .table.sharp_imed import SharpIMED
from .table.tacit_elimination import TacitElimination
from .table.tacit_trials import TacitTrials
from .table.thompson import Thompson
from .table.ucb import MUCB, UCBSM, IndependentUCB
from .uniform_random import UniformRandom

__all__ = [
    "BEACON",
    "FMQ",
    "IMED",
    "KLUCB",
    "KLUCBMC",
    "LLR",
    "MATS",
    "MAUCE",
    "MDSEE",
    "MHTDSEE",
    "MRUCB",
    "MUCB",
    "SICMMAB",
    "TVKLUCB",
    "UCBSM",
    "DiagonalThompson",
    "DisCo",
    "EpsilonGreedy",
    "Greedy",
    "HystereticQ",
    "IndependentQ",
    "IndependentUCB",
    "IndexAgent",
    "LenientQ",
    "LinearThompson",
    "MCTopM",
    "MRUCBIntervals",
    "MUCBIntervals",
    "MarkovIMED",
    "Matchmaker",
    "MusicalChairs",
    "PooledIMED",
    "RandTopM",
    "RelayedMATS",
    "RhoRand",
    "RotaIMED",
    "RoundRobinKLUCB",
    "Selfish",
    "SettlerIMED",
    "SharpIMED",
    "TacitElimination",
    "TacitThompson",
    "TacitTrials",
    "Thompson",
    "TotalThompson",
    "UniformRandom",
    "recommended",
]

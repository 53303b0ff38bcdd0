"""Starts ranks on this machine alone."""

# Open MPI's settings: shared memory instead of a network, as any user, and without its own notices.
VARIABLES = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def launcher(ranks: int) -> list[str]:
    return ["mpiexec", "-n", str(ranks)]

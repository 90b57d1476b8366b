// Barriers, messages, counters and hardware registers.

def scalar_command_banks : Banks<scalar_commands, [Map<Always, [], Sgpr>]>;
def clock_banks : Banks<[G_READCYCLECOUNTER, G_READSTEADYCOUNTER], [Map<Always, [], Sgpr>]>;

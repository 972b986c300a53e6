/* hexgym: plays trained minds (policies) and their games from C.
 *
 * Every function but the first two returns HEXGYM_OK or an error code, and hexgym_last_error() then has a message. A
 * call that fails changes nothing, unless its code is HEXGYM_INTERNAL.
 *
 * The caller owns every buffer, and the library keeps no pointer after a call. Text is UTF-8, and ends in a zero byte
 * unless a length is given. A pointer must be null or valid for its stated length.
 *
 * Any thread may use any handle, and calls on one handle take turns. An object stays usable after the objects that it
 * was made from are freed.
 */
#ifndef HEXGYM_H
#define HEXGYM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HEXGYM_ABI_VERSION 1

typedef int32_t hexgym_status;
enum {
    HEXGYM_OK = 0,
    HEXGYM_BAD_HANDLE = 1,   /* The handle was never made, has been freed, or is of another kind. */
    HEXGYM_BAD_ARGUMENT = 2, /* A null pointer, an index or a sense out of range, or an illegal action. */
    HEXGYM_BAD_INPUT = 3,    /* A file, a name or a position is wrong. */
    HEXGYM_SHORT_BUFFER = 4, /* The message gives the size that is needed. */
    HEXGYM_NOT_DUE = 5,      /* The agent has no choice to make now, or the episode is over. */
    HEXGYM_INTERNAL = 6      /* A bug in hexgym. Free the handle that the call used. */
};

/* A handle is never 0 and is never reused, so using a freed one is an error and not a crash. */
typedef uint32_t hexgym_handle;
typedef hexgym_handle hexgym_files, hexgym_game, hexgym_mind, hexgym_episode;

/* The HEXGYM_ABI_VERSION of the library that is loaded. */
uint32_t hexgym_abi_version(void);

/* Copies as much as fits of this thread's latest error message. Returns the size that all of it needs. */
size_t hexgym_last_error(char *buffer, size_t capacity);

/* Frees an object of any kind. Freeing 0 does nothing. */
hexgym_status hexgym_free(hexgym_handle handle);

/* Files. The library never reads the disk. Add a file under the path by which you or another file will name it.
 * Wherever `files` is taken, 0 stands for none. */

hexgym_status hexgym_files_new(hexgym_files *files);
hexgym_status hexgym_files_add(hexgym_files files, const char *path, const char *contents, size_t length);

/* Games. Agents, factions, senses and actions are numbered from 0. */

typedef struct {
    uint32_t factions;
    uint32_t agents;
    uint32_t units; /* The agents that have bodies. They come before any leaders. */
} hexgym_game_info;

typedef struct {
    uint32_t faction;
    uint32_t senses;
    uint32_t actions; /* At most 64. A set of actions is a uint64_t, with bit N for action N. */
} hexgym_agent_info;

/* The lists of names. Those of senses and of actions belong to one agent, and for the others `agent` is ignored. */
enum { HEXGYM_FACTION = 0, HEXGYM_AGENT = 1, HEXGYM_SENSE = 2, HEXGYM_ACTION = 3 };

/* `name` is as on the command line, such as "skirmish-3v3", "duel:soldier,knight.toml" or "ford.toml". */
hexgym_status hexgym_game_load(hexgym_files files, const char *name, hexgym_game *game);
hexgym_status hexgym_game_describe(hexgym_game game, hexgym_game_info *info);
hexgym_status hexgym_game_agent(hexgym_game game, uint32_t agent, hexgym_agent_info *info);
hexgym_status hexgym_game_name(hexgym_game game, uint32_t list, uint32_t agent, uint32_t index, char *buffer, size_t capacity);
hexgym_status hexgym_game_find(hexgym_game game, uint32_t list, uint32_t agent, const char *name, uint32_t *index);

/* The number that stands for one value of a sense that is a category, such as "slash" of foe.action. */
hexgym_status hexgym_game_category(hexgym_game game, uint32_t agent, uint32_t sense, const char *name, float *value);

/* Minds that you feed senses. Each plays one agent, and has a memory and a random generator of its own. */

/* `name` is a built-in mind such as "veteran", or the path of a mind file. The mind starts as if reset with seed 0. */
hexgym_status hexgym_mind_load(hexgym_files files, const char *name, hexgym_game game, uint32_t agent, hexgym_mind *mind);

/* Clears the mind's memory and seeds its choices. Call it before each fight. */
hexgym_status hexgym_mind_reset(hexgym_mind mind, uint64_t seed);

/* `senses` has a value for each of the agent's senses, within the range that `hexgym describe` gives. */
hexgym_status hexgym_mind_act(hexgym_mind mind, const float *senses, size_t count, uint64_t legal, uint32_t *action);

/* Episodes under hexgym's own rules. An agent is due when it must choose an action. */

enum { HEXGYM_RUNNING = 0, HEXGYM_ENDED = 1, HEXGYM_CUT_OFF = 2 };

typedef struct {
    uint32_t status; /* One of the three above. */
    uint32_t tick;
    int32_t winner; /* The first faction that has won, or -1. */
} hexgym_progress;

typedef struct {
    int32_t present; /* 0 once it is dead or has fled. */
    int32_t x, y;    /* Its column and row, or -1 in a duel. */
    int32_t hp, fp;
    int32_t doing;  /* The action that it is winding up or guarding with, or -1. */
    int32_t target; /* The agent that this is aimed at, or -1. */
} hexgym_unit;

typedef struct {
    uint32_t action; /* What the mind chose, which may be as general as close_in or attack_foe. */
    uint32_t skill;  /* The body's own action that an attack, a heal or a boost comes to. Otherwise it is `action`. */
    int32_t target;  /* On a board, the agent that such an action is aimed at. Otherwise it is -1. */
    int32_t x, y;    /* On a board, the cell that a move leads to. Otherwise they are -1. */
} hexgym_move;

typedef struct {
    uint32_t symbol; /* The Unicode code point of its terrain in a scenario's rows. */
    uint32_t colour; /* The viewer's colour for it, as 0xRRGGBB. */
} hexgym_cell;

/* Starts episode 0 of seed 0, with the game's default mind for every faction. */
hexgym_status hexgym_episode_new(hexgym_game game, hexgym_episode *episode);
hexgym_status hexgym_episode_set_mind(hexgym_episode episode, uint32_t faction, hexgym_files files, const char *name);

/* Starts again, with the episode that `hexgym watch --seed SEED --episode NUMBER` shows. */
hexgym_status hexgym_episode_start(hexgym_episode episode, uint64_t seed, uint64_t number);
hexgym_status hexgym_episode_progress(hexgym_episode episode, hexgym_progress *progress);

/* These two write a list, and its length to `count`. Room for one entry for each agent is always enough. */
hexgym_status hexgym_episode_due(hexgym_episode episode, uint32_t *agents, size_t capacity, size_t *count);
hexgym_status hexgym_episode_units(hexgym_episode episode, hexgym_unit *units, size_t capacity, size_t *count);

/* Writes this episode's map row by row. Odd rows sit half a cell to the right. With a `capacity` of 0 it gives only the
 * size, which is 0 by 0 in a game with no board. */
hexgym_status hexgym_episode_map(hexgym_episode episode, hexgym_cell *cells, size_t capacity, uint32_t *width, uint32_t *height);

/* Writes the senses and the legal actions of an agent that is due. */
hexgym_status hexgym_episode_senses(hexgym_episode episode, uint32_t agent, float *senses, size_t capacity, uint64_t *legal);

/* Sets `present`, `x`, `y`, `hp` and `fp` of every unit, where an hp of 0 also means absent. Every unit on the board
 * then stops what it was doing, and is due. No time passes, so effects, cooldowns and ammunition stay as they were.
 * So does the clock: an episode that has reached its last tick needs hexgym_episode_start. */
hexgym_status hexgym_episode_set_board(hexgym_episode episode, const hexgym_unit *units, size_t count);

/* Has the faction's mind choose for an agent that is due. Asking again before the next step gives the same move. */
hexgym_status hexgym_episode_ask(hexgym_episode episode, uint32_t agent, hexgym_move *move);

/* Says what a legal action of an agent that is due would do, and chooses nothing. */
hexgym_status hexgym_episode_preview(hexgym_episode episode, uint32_t agent, uint32_t action, hexgym_move *move);

/* Chooses for an agent that is due, in place of its mind. */
hexgym_status hexgym_episode_choose(hexgym_episode episode, uint32_t agent, uint32_t action);

/* Has the minds make the choices that are left, and runs until an agent is due again or the episode is over. */
hexgym_status hexgym_episode_step(hexgym_episode episode);

/* Steps until the episode is over. */
hexgym_status hexgym_episode_run(hexgym_episode episode);

#ifdef __cplusplus
}
#endif

#endif

/* Calls the library wrongly in every way that it promises to survive. Its arguments are whole mind files for the soldier duel. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hexgym.h"

static void expect(int line, hexgym_status status, hexgym_status wanted, const char *words) {
    char message[2048];
    hexgym_last_error(message, sizeof message);
    if (status != wanted || !strstr(message, words)) {
        fprintf(stderr, "line %d: status %d: %s\n", line, status, message);
        exit(1);
    }
}
#define OK(call) expect(__LINE__, call, HEXGYM_OK, "")
#define FAILS(call, status, words) expect(__LINE__, call, HEXGYM_##status, words)
#define HOLDS(condition) OK(!(condition))

static void handles(hexgym_game game, hexgym_episode episode) {
    hexgym_episode gone;
    OK(hexgym_episode_new(game, &gone));
    OK(hexgym_free(gone));
    FAILS(hexgym_free(gone), BAD_HANDLE, "freed");
    OK(hexgym_free(0));
    const hexgym_handle wrong[] = {0, gone, game, UINT32_MAX};
    for (size_t place = 0; place < 4; place++) {
        FAILS(hexgym_episode_step(wrong[place]), BAD_HANDLE, "handle");
        FAILS(hexgym_mind_reset(wrong[place], 0), BAD_HANDLE, "handle");
        FAILS(hexgym_files_add(wrong[place], "a", "", 0), BAD_HANDLE, "handle");
    }
    FAILS(hexgym_episode_new(episode, &gone), BAD_HANDLE, "not a game");
    FAILS(hexgym_episode_set_mind(episode, 0, episode, "random"), BAD_HANDLE, "not a set of files");
}

/* The buffers are on the heap and of the exact size, so that Valgrind sees a write past the end. */
static void buffers(hexgym_game game, hexgym_episode episode) {
    size_t count;
    uint64_t legal;
    char *text = malloc(3);
    void *list = malloc(sizeof(hexgym_unit));
    FAILS(hexgym_game_name(game, HEXGYM_FACTION, 0, 0, text, 3), SHORT_BUFFER, "needs 4");
    HOLDS(hexgym_last_error(text, 3) > 20 && strlen(text) == 2 && hexgym_last_error(NULL, 0) > 20);
    FAILS(hexgym_episode_units(episode, list, 1, &count), SHORT_BUFFER, "needs 6");
    FAILS(hexgym_episode_due(episode, list, 5, &count), SHORT_BUFFER, "needs 6");
    FAILS(hexgym_episode_senses(episode, 0, list, 7, &legal), SHORT_BUFFER, "needs 122");
    uint32_t width, height;
    FAILS(hexgym_episode_map(episode, list, 3, &width, &height), SHORT_BUFFER, "`cells`");
    FAILS(hexgym_episode_units(episode, NULL, 6, &count), BAD_ARGUMENT, "`units`");
    FAILS(hexgym_episode_due(episode, list, 6, NULL), BAD_ARGUMENT, "`count`");
    FAILS(hexgym_episode_set_board(episode, list, SIZE_MAX), BAD_ARGUMENT, "entries");
    FAILS(hexgym_episode_ask(episode, 0, NULL), BAD_ARGUMENT, "`move`");
    FAILS(hexgym_game_load(0, NULL, &game), BAD_ARGUMENT, "`name`");
    FAILS(hexgym_game_load(0, "\xff", &game), BAD_ARGUMENT, "UTF-8");
    FAILS(hexgym_game_name(game, 4, 0, 0, text, 3), BAD_ARGUMENT, "no list 4");
    FAILS(hexgym_game_name(game, HEXGYM_SENSE, 6, 0, text, 3), BAD_ARGUMENT, "no agent 6");
    free(text);
    free(list);
}

static void positions(hexgym_game game, hexgym_episode episode) {
    hexgym_unit before[6], units[6];
    hexgym_move move;
    uint32_t attack;
    size_t count;
    OK(hexgym_episode_units(episode, before, 6, &count));
    FAILS(hexgym_episode_set_board(episode, before, 5), BAD_INPUT, "6 combatants");
    const char *words[] = {"off the map", "negative", "its body allows", "and so is"};
    for (int mistake = 0; mistake < 4; mistake++) {
        memcpy(units, before, sizeof units);
        units[0].hp = 0;
        if (mistake == 0) units[5].x = INT32_MAX;
        if (mistake == 1) units[5].y = -1;
        if (mistake == 2) units[5].hp = 9999;
        if (mistake == 3) units[5] = units[4];
        FAILS(hexgym_episode_set_board(episode, units, 6), BAD_INPUT, words[mistake]);
        OK(hexgym_episode_units(episode, units, 6, &count));
        HOLDS(memcmp(units, before, sizeof units) == 0);
    }
    FAILS(hexgym_game_find(game, HEXGYM_ACTION, 0, "atack_foe", &attack), BAD_INPUT, "did you mean `attack_foe`");
    OK(hexgym_game_find(game, HEXGYM_ACTION, 0, "attack_foe", &attack));
    FAILS(hexgym_episode_choose(episode, 0, attack), BAD_ARGUMENT, "not legal");
    FAILS(hexgym_episode_choose(episode, 0, 64), BAD_ARGUMENT, "no action 64");
    OK(hexgym_episode_run(episode));
    FAILS(hexgym_episode_ask(episode, 0, &move), NOT_DUE, "no choice");
    FAILS(hexgym_episode_step(episode), NOT_DUE, "over");
}

static void senses(hexgym_game duel) {
    hexgym_mind mind;
    hexgym_agent_info agent;
    uint32_t action;
    float values[64] = {1};
    OK(hexgym_game_agent(duel, 0, &agent));
    FAILS(hexgym_mind_load(0, "veteren", duel, 0, &mind), BAD_INPUT, "did you mean `veteran`");
    FAILS(hexgym_mind_load(0, "Cargo.toml", duel, 0, &mind), BAD_INPUT, "Cargo.toml");
    OK(hexgym_mind_load(0, "veteran", duel, 0, &mind));
    FAILS(hexgym_mind_act(mind, values, 3, 1, &action), BAD_ARGUMENT, "senses, not 3");
    FAILS(hexgym_mind_act(mind, values, agent.senses, 0, &action), BAD_ARGUMENT, "`legal`");
    FAILS(hexgym_mind_act(mind, values, agent.senses, UINT64_MAX, &action), BAD_ARGUMENT, "`legal`");
    values[1] = NAN;
    FAILS(hexgym_mind_act(mind, values, agent.senses, 1, &action), BAD_ARGUMENT, "`fp`, is NaN");
    values[1] = 8;
    FAILS(hexgym_mind_act(mind, values, agent.senses, 1, &action), BAD_ARGUMENT, "0 to 7");
    OK(hexgym_free(mind));
}

/* A file that is cut between two lines may still be a mind. */
static void cut_file(hexgym_game duel, const char *contents) {
    hexgym_files files;
    size_t length = strlen(contents), refused = 0;
    OK(hexgym_files_new(&files));
    for (size_t part = 0; part <= 40; part++) {
        hexgym_mind mind = 0;
        OK(hexgym_files_add(files, "mind.file", contents, length * part / 40));
        hexgym_status status = hexgym_mind_load(files, "mind.file", duel, 0, &mind);
        refused += status != HEXGYM_OK;
        if (status != HEXGYM_OK && part < 40) FAILS(status, BAD_INPUT, "mind.file");
        else OK(status);
        OK(hexgym_free(mind));
    }
    HOLDS(refused > 10);
    FAILS(hexgym_files_add(files, "a.toml", "\xff", 1), BAD_INPUT, "UTF-8");
    OK(hexgym_free(files));
}

int main(int count, char **arguments) {
    hexgym_game game, duel;
    hexgym_episode episode;
    HOLDS(hexgym_abi_version() == HEXGYM_ABI_VERSION && count > 1);
    OK(hexgym_game_load(0, "skirmish-3v3", &game));
    OK(hexgym_game_load(0, "duel:soldier,soldier", &duel));
    OK(hexgym_episode_new(game, &episode));
    handles(game, episode);
    buffers(game, episode);
    positions(game, episode);
    senses(duel);
    for (int place = 1; place < count; place++) cut_file(duel, arguments[place]);
    OK(hexgym_free(game));
    OK(hexgym_free(duel));
    OK(hexgym_episode_start(episode, 1, 1));
    OK(hexgym_free(episode));
    return 0;
}

/* The three ways to use a mind from C. With the path of a mind file for skirmish-3v3, it plays that mind. */
#include <stdio.h>
#include <stdlib.h>

#include "hexgym.h"

enum { MOST_UNITS = 16, MOST_SENSES = 256 };

static void check(hexgym_status status) {
    if (status != HEXGYM_OK) {
        char message[512];
        hexgym_last_error(message, sizeof message);
        fprintf(stderr, "error %d: %s\n", status, message);
        exit(1);
    }
}

static void add_from_disk(hexgym_files files, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0) {
        perror(path);
        exit(1);
    }
    size_t size = (size_t)ftell(file);
    char *contents = malloc(size + 1);
    rewind(file);
    check(hexgym_files_add(files, path, contents, contents ? fread(contents, 1, size, file) : size));
    free(contents);
    fclose(file);
}

/* hexgym plays whole battles. */
static void run_battles(hexgym_episode episode) {
    int wins = 0;
    for (int number = 0; number < 20; number++) {
        hexgym_progress progress;
        check(hexgym_episode_start(episode, 0, number));
        check(hexgym_episode_run(episode));
        check(hexgym_episode_progress(episode, &progress));
        wins += progress.winner == 0;
    }
    printf("It won %d of 20 battles.\n", wins);
}

/* Your game has the rules. It says where everyone stands, and asks for a move. */
static void ask_for_a_move(hexgym_game game, hexgym_episode episode) {
    hexgym_unit units[MOST_UNITS];
    size_t count;
    check(hexgym_episode_start(episode, 0, 0));
    check(hexgym_episode_units(episode, units, MOST_UNITS, &count));
    /* The last foe is nearly dead, and has taken the place of an ally. */
    units[count - 1].x = units[1].x;
    units[count - 1].y = units[1].y;
    units[count - 1].hp = 1;
    units[1].present = 0;
    check(hexgym_episode_set_board(episode, units, count));

    hexgym_move move;
    char skill[80];
    check(hexgym_episode_ask(episode, 0, &move));
    check(hexgym_game_name(game, HEXGYM_ACTION, 0, move.skill, skill, sizeof skill));
    printf("Unit 0 chooses %s: its target is %d, and its next cell is %d, %d.\n", skill, move.target, move.x, move.y);
}

/* Your game works out the senses too, which is practical in a duel. */
static void feed_senses(void) {
    hexgym_game game;
    hexgym_mind mind;
    hexgym_agent_info agent;
    check(hexgym_game_load(0, "duel:soldier,soldier", &game));
    check(hexgym_game_agent(game, 0, &agent));
    check(hexgym_mind_load(0, "veteran", game, 0, &mind));

    const struct { const char *name; float value; } known[] = {{"hp", 20}, {"fp", 7}, {"foe.hp", 2}, {"foe.fp", 0}};
    float senses[MOST_SENSES] = {0};
    uint32_t index, action;
    for (size_t place = 0; place < sizeof known / sizeof *known; place++) {
        check(hexgym_game_find(game, HEXGYM_SENSE, 0, known[place].name, &index));
        senses[index] = known[place].value;
    }
    check(hexgym_game_find(game, HEXGYM_SENSE, 0, "foe.action", &index));
    check(hexgym_game_category(game, 0, index, "(free)", &senses[index]));

    char name[80];
    check(hexgym_mind_act(mind, senses, agent.senses, (UINT64_C(1) << agent.actions) - 1, &action));
    check(hexgym_game_name(game, HEXGYM_ACTION, 0, action, name, sizeof name));
    printf("Against a foe with 2 hp, veteran chooses %s.\n", name);
    check(hexgym_free(mind));
    check(hexgym_free(game));
}

int main(int count, char **arguments) {
    hexgym_files files;
    hexgym_game game;
    hexgym_episode episode;
    check(hexgym_files_new(&files));
    if (count > 1) add_from_disk(files, arguments[1]);
    check(hexgym_game_load(files, "skirmish-3v3", &game));
    check(hexgym_episode_new(game, &episode));
    check(hexgym_episode_set_mind(episode, 0, files, count > 1 ? arguments[1] : "ppo-3v3"));

    run_battles(episode);
    ask_for_a_move(game, episode);
    feed_senses();

    check(hexgym_free(episode));
    check(hexgym_free(game));
    check(hexgym_free(files));
    return 0;
}

/* Keeps wrong calls from ImGui, which may assert or print. */
#include "internal.h"

void ui_keep_failure(cd_ui *ui, const char *call, cd_error_code code, const char *reason) {
    if (ui->failure.code == CD_OK)
        cd_error_set(&ui->failure, code, "%s: %s", call, reason);
}

bool ui_start_widget(cd_ui *ui, const char *call, const char *label) {
    if (!ui || !ui_require(ui, call, ui->in_panel, "no panel has been begun") ||
        !ui_require(ui, call, label, "its text is NULL"))
        return false;
    ui_enter(ui->context);
    ui_push_unique_name(label);
    return true;
}

bool ui_finish_widget(cd_ui *ui, bool result) {
    ui->last = ui_get_last_rect();
    ui_pop_id();
    ui_leave();
    return result;
}

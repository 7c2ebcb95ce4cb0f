//! <https://w3c.github.io/aria/#ARIAMixin>

use crate::bridge::Table;
use crate::web::html::reflect_all;

const TEXTS: &str = "role? ariaAtomic? ariaAutoComplete? ariaBrailleLabel? ariaBrailleRoleDescription? ariaBusy? \
    ariaChecked? ariaColCount? ariaColIndex? ariaColIndexText? ariaColSpan? ariaCurrent? ariaDescription? \
    ariaDisabled? ariaExpanded? ariaHasPopup? ariaHidden? ariaInvalid? ariaKeyShortcuts? ariaLabel? ariaLevel? \
    ariaLive? ariaModal? ariaMultiLine? ariaMultiSelectable? ariaOrientation? ariaPlaceholder? ariaPosInSet? \
    ariaPressed? ariaReadOnly? ariaRelevant? ariaRequired? ariaRoleDescription? ariaRowCount? ariaRowIndex? \
    ariaRowIndexText? ariaRowSpan? ariaSelected? ariaSetSize? ariaSort? ariaValueMax? ariaValueMin? ariaValueNow? \
    ariaValueText?";

const RELATIONS: &[&str] = &[
    "ariaActiveDescendantElement",
    "ariaControlsElements",
    "ariaDescribedByElements",
    "ariaDetailsElements",
    "ariaErrorMessageElements",
    "ariaFlowToElements",
    "ariaLabelledByElements",
    "ariaOwnsElements",
];

pub fn define(table: &mut Table) {
    reflect_all(table, TEXTS);
    table.in_library("dom/aria.js", RELATIONS, &[]);
}

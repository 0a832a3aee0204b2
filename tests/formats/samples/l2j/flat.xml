<?xml version="1.0" encoding="UTF-8"?>
<list enabled="true">
	<spawn name="harbour">
		<npc id="100" x="10" y="20" z="-5" heading="16384" respawnDelay="60" /> <!-- Pilot Renée -->
		<AIData>
			<disableRandomWalk>true</disableRandomWalk>
		</AIData>
		<npc id="101" x="30" y="40" z="-5" respawnDelay="60" periodOfDay="night" /> <!-- Watchman -->
	</spawn>
	<spawn zone="marsh">
		<territory minZ="-100" maxZ="100">
			<node x="0" y="0" />
			<node x="900" y="0" />
			<node x="900" y="700" />
			<node x="0" y="700" />
		</territory>
		<banned_territory shape="Cylinder" rad="50" minZ="-100" maxZ="100">
			<node x="400" y="300" />
		</banned_territory>
		<npc id="200" count="12" respawnDelay="40" respawnRandom="10" chaseRange="1500" /> <!-- Toad -->
	</spawn>
	<spawn name="visitors">
		<npc id="201" count="2" zone="marsh" respawnDelay="300" />
	</spawn>
</list>
